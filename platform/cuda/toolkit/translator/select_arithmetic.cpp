#include "platform/cuda/toolkit/translator/selector.h"

namespace laegis::cuda {
namespace {

// Assumed: a GPU has no divider, and half as many lanes for doubles.
constexpr std::uint8_t integer_division_cost = 20;
constexpr std::uint8_t division_by_constant_cost = 3;
constexpr std::uint8_t real_division_cost = 8;

/// A GPU would do both in one multiply-add.
bool fuses_with_its_user(const llvm::BinaryOperator& product) {
  const auto* sum =
      product.hasOneUse() ? llvm::dyn_cast<llvm::BinaryOperator>(product.user_back()) : nullptr;
  const bool is_real = product.getOpcode() == llvm::Instruction::FMul;
  if (sum == nullptr || (is_real ? sum->getOpcode() != llvm::Instruction::FAdd &&
                                       sum->getOpcode() != llvm::Instruction::FSub
                                 : sum->getOpcode() != llvm::Instruction::Add)) {
    return false;
  }
  const auto* left = llvm::dyn_cast<llvm::BinaryOperator>(sum->getOperand(0));
  return left == &product || left == nullptr || left->getOpcode() != product.getOpcode() ||
         !left->hasOneUse();
}

} // namespace

RegisterId Selector::select_binary(llvm::BinaryOperator& operation) {
  using Code = llvm::Instruction;
  const Scalar type = scalar_of(operation.getType());
  const auto on_reals = [&](Op op, unsigned cost) {
    return compute(op, type, register_of(operation.getOperand(0)),
                   register_of(operation.getOperand(1)),
                   static_cast<std::uint8_t>(is_wide(type) ? 2 * cost : cost));
  };
  const std::uint8_t division = llvm::isa<llvm::Constant>(operation.getOperand(1))
                                    ? division_by_constant_cost
                                    : integer_division_cost;
  switch (operation.getOpcode()) {
  case Code::FAdd: return on_reals(Op::add, 1);
  case Code::FSub: return on_reals(Op::subtract, 1);
  case Code::FMul: return on_reals(Op::multiply, fuses_with_its_user(operation) ? 0 : 1);
  case Code::FDiv: return on_reals(Op::divide, real_division_cost);
  case Code::FRem: return on_reals(Op::remainder, 4 * real_division_cost);
  case Code::Add: return on_integers(Op::add, false, operation);
  case Code::Sub: return on_integers(Op::subtract, false, operation);
  case Code::Mul:
    return on_integers(Op::multiply, false, operation, fuses_with_its_user(operation) ? 0 : 1);
  case Code::UDiv: return on_integers(Op::divide, false, operation, division);
  case Code::SDiv: return on_integers(Op::divide, true, operation, division);
  case Code::URem: return on_integers(Op::remainder, false, operation, division);
  case Code::SRem: return on_integers(Op::remainder, true, operation, division);
  case Code::Shl: return on_integers(Op::shift_left, false, operation);
  case Code::LShr: return on_integers(Op::shift_right, false, operation);
  case Code::AShr: return on_integers(Op::shift_right, true, operation);
  case Code::And: return on_integers(Op::bit_and, false, operation);
  case Code::Or: return on_integers(Op::bit_or, false, operation);
  default: return on_integers(Op::bit_xor, false, operation);
  }
}

RegisterId Selector::on_integers(Op op, bool is_signed, llvm::User& operation, std::uint8_t cost) {
  const auto operand = [&](unsigned i) {
    return is_signed ? sign_extended(operation.getOperand(i))
                     : register_of(operation.getOperand(i));
  };
  const RegisterId a = operand(0);
  const RegisterId b = operand(1);
  const RegisterId result = compute(op, scalar_of(operation.getType(), is_signed), a, b, cost);
  return op >= Op::bit_and && op <= Op::bit_xor ? result : truncated(result, operation.getType());
}

RegisterId Selector::select_comparison(llvm::CmpInst& comparison) {
  using Is = llvm::CmpInst;
  const bool is_signed = comparison.isSigned();
  const Scalar type = scalar_of(comparison.getOperand(0)->getType(), is_signed);
  const auto operand = [&](unsigned i) {
    const llvm::Value* value = comparison.getOperand(i);
    return is_signed ? sign_extended(value) : register_of(value);
  };
  const RegisterId a = operand(0);
  const RegisterId b = operand(1);
  // Those that hold of a NaN are the opposites of those that do not.
  const bool opposite = Is::isUnordered(comparison.getPredicate());
  const auto holds = [&] {
    switch (opposite ? comparison.getInversePredicate() : comparison.getPredicate()) {
    case Is::ICMP_EQ:
    case Is::FCMP_OEQ: return compute(Op::equal, type, a, b);
    case Is::ICMP_NE: return compute(Op::not_equal, type, a, b);
    case Is::ICMP_ULT:
    case Is::ICMP_SLT:
    case Is::FCMP_OLT: return compute(Op::less, type, a, b);
    case Is::ICMP_ULE:
    case Is::ICMP_SLE:
    case Is::FCMP_OLE: return compute(Op::less_or_equal, type, a, b);
    case Is::ICMP_UGT:
    case Is::ICMP_SGT:
    case Is::FCMP_OGT: return compute(Op::less, type, b, a);
    case Is::ICMP_UGE:
    case Is::ICMP_SGE:
    case Is::FCMP_OGE: return compute(Op::less_or_equal, type, b, a);
    case Is::FCMP_ONE:
      return compute(Op::bit_or, Scalar::u32, compute(Op::less, type, a, b, 0),
                     compute(Op::less, type, b, a, 0));
    case Is::FCMP_ORD:
      return compute(Op::bit_and, Scalar::u32, compute(Op::equal, type, a, a, 0),
                     compute(Op::equal, type, b, b, 0));
    default: return constant(comparison.getPredicate() == Is::FCMP_TRUE ? 1 : 0, Scalar::u32);
    }
  }();
  return opposite ? compute(Op::bit_xor, Scalar::u32, holds, constant(1, Scalar::u32), 0) : holds;
}

RegisterId Selector::select_cast(llvm::CastInst& cast) {
  using Code = llvm::Instruction;
  const llvm::Value* value = cast.getOperand(0);
  const bool from_signed = cast.getOpcode() == Code::SExt || cast.getOpcode() == Code::SIToFP;
  const Scalar from = scalar_of(cast.getSrcTy(), from_signed);
  const Scalar to = scalar_of(cast.getDestTy(), cast.getOpcode() == Code::FPToSI);
  if (cast.getOpcode() == Code::BitCast || cast.getOpcode() == Code::AddrSpaceCast) {
    if (const auto found = locations_.find(value); found != locations_.end()) {
      locations_[&cast] = found->second;
    }
    return register_of(value);
  }
  const bool is_real =
      cast.getSrcTy()->isFloatingPointTy() || cast.getDestTy()->isFloatingPointTy();
  const RegisterId source = from_signed ? sign_extended(value) : register_of(value);
  const RegisterId result =
      is_real || is_wide(from) != is_wide(to) ? convert(source, from, to, is_real ? 1 : 0) : source;
  return cast.getOpcode() == Code::ZExt ? result : truncated(result, cast.getDestTy());
}

RegisterId Selector::convert(RegisterId value, Scalar from, Scalar to, std::uint8_t cost) {
  return compute({.op = Op::convert,
                  .type = from,
                  .variant = static_cast<std::uint8_t>(to),
                  .cost = cost,
                  .a = value});
}

RegisterId Selector::sign_extended(const llvm::Value* value) {
  const Scalar type = scalar_of(value->getType(), true);
  const std::uint64_t spare =
      (is_wide(type) ? 64 : 32) - layout_.getTypeSizeInBits(value->getType());
  if (spare == 0) {
    return register_of(value);
  }
  const RegisterId amount = constant(spare, type);
  return compute(Op::shift_right, type,
                 compute(Op::shift_left, type, register_of(value), amount, 0), amount, 0);
}

RegisterId Selector::truncated(RegisterId value, llvm::Type* type) {
  if (!type->isIntegerTy() || type->isIntegerTy(32) || type->isIntegerTy(64)) {
    return value;
  }
  const Scalar scalar = scalar_of(type);
  return compute(Op::bit_and, scalar, value,
                 constant(llvm::cast<llvm::IntegerType>(type)->getBitMask(), scalar), 0);
}

RegisterId Selector::sign_bit(llvm::Type* type) {
  return constant(std::uint64_t{1} << (layout_.getTypeSizeInBits(type) - 1), scalar_of(type));
}

} // namespace laegis::cuda

#include "platform/cuda/abi/maths.h"
#include "platform/cuda/toolkit/translator/selector.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace laegis::cuda {
namespace {

/// What a call that is left after inlining amounts to.
std::string description_of(const llvm::Function& callee) {
  llvm::StringRef name = callee.getName();
  if (!callee.isDeclaration()) {
    return "recursion, of '" + llvm::demangle(name) + "',";
  }
  if (name == "malloc" || name == "free" || llvm::demangle(name).starts_with("operator ")) {
    return "the heap (malloc, free, new and delete)";
  }
  const bool is_known = name.consume_front("__nv_") || name.starts_with("llvm.");
  return (is_known ? "the function '" : "the undefined function '") + llvm::demangle(name) + "'";
}

} // namespace

Selector::Registers Selector::select_call(llvm::CallBase& call) {
  if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
    if (!llvm::StringRef{assembly->getAsmString()}.trim().empty() || !call.getType()->isVoidTy()) {
      throw Unsupported("inline PTX");
    }
    return {};
  }
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr) {
    throw Unsupported("a call through a pointer, or of a virtual function,");
  }
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && call.getType()->isVoidTy()) {
    return {};
  }
  const llvm::StringRef name = callee->getName();
  std::optional<RegisterId> result = select_warp_call(call, name);
  result = result ? result : select_identity(name);
  result = result ? result : select_intrinsic(call);
  result = result ? result : select_maths(call, name);
  if (!result) {
    throw Unsupported(description_of(*callee));
  }
  return {*result};
}

std::optional<RegisterId> Selector::select_warp_call(llvm::CallBase& call, llvm::StringRef name) {
  const auto argument = [&](unsigned i) { return register_of(call.getArgOperand(i)); };
  const auto truth = [&](Op op, RegisterId value) {
    return compute(op, Scalar::u32, value, zero_register, 0);
  };
  const auto count_at_barrier = [&](RegisterId predicate) {
    emit({.op = Op::barrier, .a = predicate});
    return compute({.op = Op::barrier_count, .cost = 0});
  };
  if (name == "llvm.nvvm.barrier0" || name == "llvm.nvvm.barrier0.popc") {
    return count_at_barrier(call.arg_empty() ? zero_register : argument(0));
  }
  if (name == "llvm.nvvm.barrier0.or") {
    return truth(Op::not_equal, count_at_barrier(argument(0)));
  }
  if (name == "llvm.nvvm.barrier0.and") {
    return truth(Op::equal, count_at_barrier(truth(Op::equal, argument(0))));
  }
  if (name == "__laegis_shuffle") {
    return compute({.op = Op::shuffle, .a = argument(1), .b = argument(2), .c = argument(0)});
  }
  if (name == "__laegis_ballot") {
    return compute({.op = Op::ballot, .a = argument(1), .c = argument(0)});
  }
  if (name == "__laegis_active_mask") {
    return compute({.op = Op::active_mask});
  }
  if (name.starts_with("llvm.nvvm.atomic.load.")) {
    const AtomicKind kind = name.contains(".inc.") ? AtomicKind::increment : AtomicKind::decrement;
    return select_atomic(call, kind, false, call.getArgOperand(1));
  }
  if (name.starts_with("llvm.nvvm.membar.")) {
    emit({.op = Op::fence});
  } else if (name == "vprintf") {
    emit({.op = Op::print, .a = argument(0), .b = argument(1)});
  } else if (name == "__laegis_assertion_failed" || name == "llvm.trap") {
    emit({.op = Op::fail, .a = call.arg_empty() ? zero_register : argument(0)});
  } else {
    return std::nullopt;
  }
  return zero_register;
}

std::optional<RegisterId> Selector::select_identity(llvm::StringRef name) {
  if (!name.consume_front("llvm.nvvm.read.ptx.sreg.")) {
    return std::nullopt;
  }
  constexpr std::array own{"tid.x", "tid.y", "tid.z", "ctaid.x", "ctaid.y", "ctaid.z", "laneid"};
  constexpr std::array sizes{"ntid.x", "ntid.y", "ntid.z", "nctaid.x", "nctaid.y", "nctaid.z"};
  if (const auto* found = llvm::find(own, name); found != own.end()) {
    return compute({.op = Op::identify, .variant = static_cast<std::uint8_t>(found - own.begin())});
  }
  if (const auto* found = llvm::find(sizes, name); found != sizes.end()) {
    return uniform({4 * static_cast<std::uint64_t>(found - sizes.begin()), 4, 0});
  }
  if (name == "clock" || name == "clock64") {
    const RegisterId cycles = compute({.op = Op::clock, .type = Scalar::u64});
    return name == "clock" ? convert(cycles, Scalar::u64, Scalar::u32, 0) : cycles;
  }
  return std::nullopt;
}

std::optional<RegisterId> Selector::select_intrinsic(llvm::CallBase& call) {
  namespace id = llvm::Intrinsic;
  if (call.getIntrinsicID() == id::not_intrinsic || call.getType()->isVoidTy()) {
    return std::nullopt;
  }
  const auto argument = [&](unsigned i) { return register_of(call.getArgOperand(i)); };
  const Scalar type = scalar_of(call.getType());
  const RegisterId spare_bits =
      constant((is_wide(type) ? 64 : 32) - layout_.getTypeSizeInBits(call.getType()), type);
  const auto magnitude = [&](RegisterId value) {
    return compute(Op::bit_and, type, value, constant(is_wide(type) ? INT64_MAX : INT32_MAX, type),
                   0);
  };
  switch (call.getIntrinsicID()) {
  case id::smin: return on_integers(Op::minimum, true, call);
  case id::smax: return on_integers(Op::maximum, true, call);
  case id::umin: return on_integers(Op::minimum, false, call);
  case id::umax: return on_integers(Op::maximum, false, call);
  case id::minnum: return compute(Op::minimum, type, argument(0), argument(1));
  case id::maxnum: return compute(Op::maximum, type, argument(0), argument(1));
  case id::ctpop: return compute(Op::count_ones, type, argument(0));
  case id::ctlz:
    return compute(Op::subtract, type, compute(Op::leading_zeros, type, argument(0)), spare_bits,
                   0);
  case id::bitreverse:
    return compute(Op::shift_right, type, compute(Op::reverse_bits, type, argument(0)), spare_bits,
                   0);
  case id::sqrt:
    return compute(Op::square_root, type, argument(0), zero_register, is_wide(type) ? 16 : 8);
  case id::fabs: return magnitude(argument(0));
  case id::copysign:
    return compute(Op::bit_or, type, magnitude(argument(0)),
                   compute(Op::bit_and, type, argument(1), sign_bit(call.getType()), 0));
  case id::fma:
  case id::fmuladd:
    return compute({.op = Op::multiply_add,
                    .type = type,
                    .cost = static_cast<std::uint8_t>(is_wide(type) ? 2 : 1),
                    .a = argument(0),
                    .b = argument(1),
                    .c = argument(2)});
  default: return std::nullopt;
  }
}

std::optional<RegisterId> Selector::select_maths(llvm::CallBase& call, llvm::StringRef name) {
  if (!call.getType()->isFloatingPointTy() || call.arg_empty() ||
      llvm::any_of(call.args(),
                   [&](const llvm::Value* each) { return each->getType() != call.getType(); })) {
    return std::nullopt;
  }
  const Scalar type = scalar_of(call.getType());
  const bool is_fast = name.consume_front("__nv_fast_");
  if (name.consume_front("llvm.")) {
    name = name.split('.').first;
  } else {
    // libdevice's name, or the C library's, which the C++ library's own wrappers call.
    name =
        name.starts_with("__laegis_") || name.starts_with("__nv_") ? name.rsplit('_').second : name;
    if (!is_wide(type) && !name.consume_back("f")) {
      return std::nullopt;
    }
  }
  name = name == "nearbyint" ? "rint" : name;
  const auto* function =
      std::ranges::find(maths_functions, std::string_view{name}, &MathsFunction::name);
  if (function == maths_functions.end()) {
    return std::nullopt;
  }
  const int cost = is_fast ? 2 : function->cost * (is_wide(type) ? 3 : 1);
  return compute({.op = Op::maths,
                  .type = type,
                  .cost = static_cast<std::uint8_t>(cost),
                  .a = register_of(call.getArgOperand(0)),
                  .b = call.arg_size() > 1 ? register_of(call.getArgOperand(1)) : zero_register,
                  .immediate = function - maths_functions.begin()});
}

} // namespace laegis::cuda

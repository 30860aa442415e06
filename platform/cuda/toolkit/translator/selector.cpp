#include "platform/cuda/toolkit/translator/selector.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>

namespace laegis::cuda {
namespace {

std::string readable_name(const llvm::Function& kernel) {
  std::string mangled = kernel.getName().rsplit('#').first.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str())) {
    return mangled;
  }
  const std::unique_ptr<char, decltype(&std::free)> name{
      demangler.getFunctionName(nullptr, nullptr), std::free};
  return name ? name.get() : mangled;
}

std::string text_of(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream{text} << type;
  return text;
}

} // namespace

KernelCode Selector::select() {
  code_.symbol = kernel_.getName().str();
  code_.name = readable_name(kernel_);
  constant(0, Scalar::u64); // zero_register
  data_.enter(kernel_, code_);
  place_arguments();
  hoist_loads(kernel_);

  const std::vector<llvm::BasicBlock*> order = convergent_order(kernel_);
  for (const llvm::BasicBlock* block : order) {
    block_numbers_.emplace(block, std::ssize(block_numbers_));
  }
  for (llvm::BasicBlock* block : order) {
    select_block(*block);
  }
  if (sites_.refusals().empty()) {
    allocate_registers(std::move(blocks_), wide_, code_);
  }
  return std::move(code_);
}

void Selector::place_arguments() {
  std::uint64_t end = first_argument_offset;
  for (const llvm::Argument& argument : kernel_.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const auto size = static_cast<std::uint32_t>(layout_.getTypeAllocSize(type));
    const auto offset = static_cast<std::uint32_t>(llvm::alignTo(end, size > 8 ? 16 : 8));
    code_.arguments.push_back({offset, size});
    end = offset + size;
    if (argument.hasByValAttr()) {
      structure_offsets_[&argument] = offset;
      values_[&argument] = {constant(window::parameters + offset, Scalar::u64)};
    } else {
      values_[&argument] = {uniform({offset, size, is_wide(scalar_of(type))})};
    }
  }
}

void Selector::select_block(llvm::BasicBlock& block) {
  blocks_.emplace_back();
  vector_access_ = {};
  for (llvm::Instruction& instruction : block) {
    try {
      site_ = instruction.mayReadOrWriteMemory() || instruction.isTerminator()
                  ? sites_.number_of(instruction)
                  : site_;
      if (instruction.isTerminator()) {
        select_terminator(instruction);
      } else {
        values_[&instruction] = select(instruction);
      }
    } catch (const Unsupported& what) {
      sites_.refuse(instruction, what.what());
    }
  }
}

Selector::Registers Selector::select(llvm::Instruction& instruction) {
  using llvm::cast;
  using Code = llvm::Instruction;
  if (instruction.isBinaryOp()) {
    return {select_binary(cast<llvm::BinaryOperator>(instruction))};
  }
  if (instruction.isCast()) {
    return {select_cast(cast<llvm::CastInst>(instruction))};
  }
  switch (instruction.getOpcode()) {
  case Code::FNeg:
    return {compute(Op::bit_xor, scalar_of(instruction.getType()),
                    register_of(instruction.getOperand(0)), sign_bit(instruction.getType()), 0)};
  case Code::ICmp:
  case Code::FCmp: return {select_comparison(cast<llvm::CmpInst>(instruction))};
  case Code::Freeze: return registers_of(instruction.getOperand(0));
  case Code::Alloca: return {select_local(cast<llvm::AllocaInst>(instruction))};
  case Code::GetElementPtr: return {select_address(cast<llvm::GetElementPtrInst>(instruction))};
  case Code::Load: return select_load(cast<llvm::LoadInst>(instruction));
  case Code::Store: select_store(cast<llvm::StoreInst>(instruction)); return {};
  case Code::AtomicRMW: return {select_atomic(cast<llvm::AtomicRMWInst>(instruction))};
  case Code::AtomicCmpXchg: {
    const RegisterId compared = register_of(instruction.getOperand(1));
    const RegisterId old = select_atomic(instruction, AtomicKind::compare_exchange, false,
                                         instruction.getOperand(2), compared);
    return {old,
            compute(Op::equal, scalar_of(instruction.getOperand(1)->getType()), old, compared)};
  }
  case Code::Fence: emit({.op = Op::fence}); return {};
  case Code::Call: return select_call(cast<llvm::CallBase>(instruction));
  default: return select_aggregate(instruction);
  }
}

/// These work on each scalar of a value alike.
Selector::Registers Selector::select_aggregate(llvm::Instruction& instruction) {
  const std::vector<Leaf> leaves = leaves_of(instruction.getType());
  const auto first_leaf = [&](llvm::ArrayRef<unsigned> path) {
    std::size_t first = 0;
    llvm::Type* type = instruction.getOperand(0)->getType();
    for (const unsigned index : path) {
      for (unsigned i = 0; i < index; ++i) {
        first += leaves_of(llvm::GetElementPtrInst::getTypeAtIndex(type, i)).size();
      }
      type = llvm::GetElementPtrInst::getTypeAtIndex(type, index);
    }
    return static_cast<std::ptrdiff_t>(first);
  };
  Registers result;
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    const Registers from = incoming_.try_emplace(phi, new_registers(phi->getType())).first->second;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      result.push_back(compute(Op::move, scalar_of(leaves[i].type), from[i], zero_register, 0));
    }
  } else if (const auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      result.push_back(compute({.op = Op::select,
                                .type = scalar_of(leaves[i].type),
                                .a = registers_of(choice->getTrueValue())[i],
                                .b = registers_of(choice->getFalseValue())[i],
                                .c = register_of(choice->getCondition())}));
    }
  } else if (const auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    const Registers whole = registers_of(extract->getAggregateOperand());
    const auto* first = whole.begin() + first_leaf(extract->getIndices());
    result.assign(first, first + leaves.size());
  } else if (const auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(&instruction)) {
    result = registers_of(insert->getAggregateOperand());
    llvm::copy(registers_of(insert->getInsertedValueOperand()),
               result.begin() + first_leaf(insert->getIndices()));
  } else {
    throw Unsupported(std::string{"the operation "} + instruction.getOpcodeName());
  }
  return result;
}

void Selector::select_terminator(llvm::Instruction& terminator) {
  wait(); // other lanes may run next
  const llvm::BasicBlock* block = terminator.getParent();
  for (const llvm::BasicBlock* successor : llvm::successors(block)) {
    for (const llvm::PHINode& phi : successor->phis()) {
      const Registers to = incoming_.try_emplace(&phi, new_registers(phi.getType())).first->second;
      const Registers from = registers_of(phi.getIncomingValueForBlock(block));
      for (std::size_t i = 0; i < to.size(); ++i) {
        const Scalar type = wide_[to[i]] ? Scalar::u64 : Scalar::u32;
        emit({.op = Op::move, .type = type, .cost = 0, .to = to[i], .a = from[i]});
      }
    }
  }
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator);
  if (branch == nullptr) {
    emit({.op = llvm::isa<llvm::ReturnInst>(terminator) ? Op::exit : Op::fail});
    return;
  }
  const std::int64_t target = block_numbers_.at(branch->getSuccessor(0));
  if (branch->isConditional()) {
    emit({.op = Op::branch,
          .a = register_of(branch->getCondition()),
          .immediate = target | block_numbers_.at(branch->getSuccessor(1)) << 32});
  } else {
    emit({.op = Op::jump, .cost = target <= block_numbers_.at(block), .immediate = target});
  }
}

Selector::Registers Selector::registers_of(const llvm::Value* value) {
  if (const auto found = values_.find(value); found != values_.end()) {
    return found->second;
  }
  const auto* fixed = llvm::dyn_cast<llvm::Constant>(value);
  if (fixed == nullptr) { // it was refused
    return Registers(leaves_of(value->getType()).size(), zero_register);
  }
  if (!value->getType()->isAggregateType()) {
    return {constant(data_.bits_of(fixed), scalar_of(value->getType()))};
  }
  Registers all;
  for (unsigned i = 0; const llvm::Constant* element = fixed->getAggregateElement(i); ++i) {
    all.append(registers_of(element));
  }
  return all;
}

Selector::Registers Selector::new_registers(llvm::Type* type) {
  Registers fresh;
  for (const Leaf& leaf : leaves_of(type)) {
    fresh.push_back(static_cast<RegisterId>(wide_.size()));
    wide_.push_back(is_wide(scalar_of(leaf.type)));
  }
  return fresh;
}

std::vector<Selector::Leaf> Selector::leaves_of(llvm::Type* type, std::int64_t offset) const {
  std::vector<Leaf> leaves;
  const auto add = [&](llvm::Type* element, std::uint64_t at) {
    llvm::append_range(leaves, leaves_of(element, offset + static_cast<std::int64_t>(at)));
  };
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < structure->getNumElements(); ++i) {
      add(structure->getElementType(i), layout_.getStructLayout(structure)->getElementOffset(i));
    }
  } else if (type->isArrayTy()) {
    for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i) {
      add(type->getArrayElementType(), layout_.getTypeAllocSize(type->getArrayElementType()) * i);
    }
  } else {
    leaves.push_back({type, offset});
  }
  return leaves;
}

Scalar Selector::scalar_of(llvm::Type* type, bool is_signed) const {
  if (type->isFloatTy() || type->isDoubleTy()) {
    return type->isFloatTy() ? Scalar::f32 : Scalar::f64;
  }
  if (!type->isIntOrPtrTy() || layout_.getTypeSizeInBits(type) > 64) {
    throw Unsupported("the type " + text_of(*type));
  }
  if (layout_.getTypeSizeInBits(type) > 32) {
    return is_signed ? Scalar::i64 : Scalar::u64;
  }
  return is_signed ? Scalar::i32 : Scalar::u32;
}

RegisterId Selector::uniform(Uniform value) {
  const auto [entry, is_new] = uniforms_.try_emplace(
      {value.value_or_offset, value.size, value.is_wide},
      uniform_bit | static_cast<RegisterId>(code_.uniforms.size() * wide_register_bytes));
  if (is_new) {
    code_.uniforms.push_back(value);
  }
  return entry->second;
}

void Selector::emit(Instruction instruction) {
  const bool may_change_lanes = instruction.op >= Op::fence;
  if (may_change_lanes || in_flight_.contains(instruction.a) ||
      in_flight_.contains(instruction.b) || in_flight_.contains(instruction.c)) {
    wait();
  }
  instruction.site = site_;
  blocks_.back().push_back(instruction);
}

RegisterId Selector::compute(Instruction instruction) {
  instruction.to = static_cast<RegisterId>(wide_.size());
  wide_.push_back(has_wide_result(instruction));
  emit(instruction);
  return instruction.to;
}

void Selector::wait() {
  if (!std::exchange(in_flight_, {}).empty()) {
    blocks_.back().push_back({.op = Op::wait, .cost = 0, .site = site_});
  }
}

} // namespace laegis::cuda

#include "platform/cuda/toolkit/translator/translator.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

namespace laegis::cuda {
namespace {

using Variables = llvm::SetVector<const llvm::GlobalVariable*>;

enum class Section : std::uint8_t { constant, initialised, zeros, literal, none };

Section section_of(const llvm::GlobalVariable& variable) {
  if (variable.isDeclaration() || variable.getAddressSpace() == shared_space ||
      variable.getName().starts_with("llvm.")) {
    return Section::none;
  }
  if (variable.isConstant() && !variable.isExternallyInitialized()) {
    return Section::literal;
  }
  if (variable.getAddressSpace() == constant_space) {
    return Section::constant;
  }
  const llvm::Constant* value = variable.getInitializer();
  return value->isNullValue() || llvm::isa<llvm::UndefValue>(value) ? Section::zeros
                                                                    : Section::initialised;
}

void collect_variables(const llvm::User& user, Variables& found) {
  for (const llvm::Value* operand : user.operands()) {
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(operand)) {
      if (found.insert(variable)) {
        collect_variables(*variable, found);
      }
    } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) {
      collect_variables(*llvm::cast<llvm::User>(operand), found);
    }
  }
}

/// Moves `end` past the variable, and returns its offset.
std::uint64_t append(const llvm::GlobalVariable& variable, std::uint64_t& end) {
  const llvm::DataLayout& layout = variable.getParent()->getDataLayout();
  const std::uint64_t offset = llvm::alignTo(end, layout.getPreferredAlign(&variable));
  end = offset + layout.getTypeAllocSize(variable.getValueType());
  return offset;
}

} // namespace

DataPlacement::DataPlacement(llvm::Module& module, Image& image) : layout_(module.getDataLayout()) {
  std::vector<std::tuple<const llvm::GlobalVariable*, std::string*, std::uint64_t>> to_write;
  for (const Section section : {Section::constant, Section::initialised, Section::zeros}) {
    for (const llvm::GlobalVariable& variable : module.globals()) {
      if (section_of(variable) != section) {
        continue;
      }
      const std::uint64_t offset = append(variable, image.variable_bytes);
      image.variables.push_back({variable.getName().str(), offset, image.variable_bytes - offset});
      addresses_[&variable] =
          (section == Section::constant ? window::constants : window::global) + offset;
      if (section != Section::zeros) {
        image.initial_values.resize(image.variable_bytes);
        to_write.emplace_back(&variable, &image.initial_values, offset);
      }
    }
    image.constant_bytes =
        section == Section::constant ? image.variable_bytes : image.constant_bytes;
  }
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (section_of(variable) == Section::literal) {
      std::uint64_t end = image.literals.size();
      const std::uint64_t offset = append(variable, end);
      image.literals.resize(end);
      addresses_[&variable] = window::literals + offset;
      to_write.emplace_back(&variable, &image.literals, offset);
    }
  }
  for (const auto& [variable, bytes, offset] : to_write) {
    write(variable->getInitializer(), bytes->data() + offset);
  }
}

void DataPlacement::enter(const llvm::Function& kernel, KernelCode& code) {
  Variables used;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    collect_variables(instruction, used);
  }
  std::uint64_t end = 0;
  for (const llvm::GlobalVariable* variable : used) {
    code.reads_constants |= section_of(*variable) == Section::constant ? 1U : 0U;
    if (variable->getAddressSpace() == shared_space && !variable->isDeclaration()) {
      addresses_[variable] = window::shared + append(*variable, end);
    }
  }
  // Every `extern __shared__` array starts where the others end.
  end = llvm::alignTo(end, 16);
  for (const llvm::GlobalVariable* variable : used) {
    if (variable->getAddressSpace() == shared_space && variable->isDeclaration()) {
      addresses_[variable] = window::shared + end;
    }
  }
  code.shared_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(end, UINT32_MAX));
}

std::uint64_t DataPlacement::bits_of(const llvm::Constant* constant) const {
  if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    return 0;
  }
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(constant)) {
    return integer->getValue().getRawData()[0];
  }
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(constant)) {
    return real->getValueAPF().bitcastToAPInt().getRawData()[0];
  }
  if (const auto found = addresses_.find(constant); found != addresses_.end()) {
    return found->second;
  }
  if (llvm::isa<llvm::Function>(constant)) {
    return 0; // as in a table of virtual functions. A call through it is refused where it is made
  }
  const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(constant);
  if (expression == nullptr) {
    throw Unsupported("the undefined variable '" + llvm::demangle(constant->getName()) + "'");
  }
  const std::uint64_t first = bits_of(expression->getOperand(0));
  llvm::APInt offset{64, 0};
  const auto* element = llvm::dyn_cast<llvm::GEPOperator>(expression);
  if (element != nullptr && element->accumulateConstantOffset(layout_, offset)) {
    return first + offset.getZExtValue();
  }
  const std::uint64_t mask = llvm::maskTrailingOnes<std::uint64_t>(static_cast<unsigned>(
      std::min<std::uint64_t>(64, layout_.getTypeSizeInBits(expression->getType()))));
  switch (expression->getOpcode()) {
  case llvm::Instruction::Add: return (first + bits_of(expression->getOperand(1))) & mask;
  case llvm::Instruction::Sub: return (first - bits_of(expression->getOperand(1))) & mask;
  default:
    if (!expression->isCast()) {
      throw Unsupported("this arithmetic on a variable's address");
    }
    return first & mask;
  }
}

void DataPlacement::write(const llvm::Constant* constant, char* to) const {
  llvm::Type* type = constant->getType();
  if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    return;
  }
  if (const auto* data = llvm::dyn_cast<llvm::ConstantDataSequential>(constant)) {
    llvm::copy(data->getRawDataValues(), to);
  } else if (llvm::isa<llvm::ConstantAggregate>(constant)) {
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; i < constant->getNumOperands(); ++i) {
      const llvm::Constant* element = constant->getAggregateElement(i);
      write(element,
            to + (structure != nullptr ? layout_.getStructLayout(structure)->getElementOffset(i)
                                       : layout_.getTypeAllocSize(element->getType()) * i));
    }
  } else if (layout_.getTypeStoreSize(type) <= 8) {
    const std::uint64_t bits = bits_of(constant);
    std::memcpy(to, &bits, layout_.getTypeStoreSize(type));
  } else {
    throw Unsupported("a variable with a number of more than 64 bits");
  }
}

} // namespace laegis::cuda

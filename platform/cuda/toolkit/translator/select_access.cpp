#include "platform/cuda/toolkit/translator/selector.h"

#include <llvm/ADT/MapVector.h>

namespace laegis::cuda {

RegisterId Selector::select_local(llvm::AllocaInst& local) {
  constexpr std::uint64_t most = 512 << 10;
  const std::optional<llvm::TypeSize> size = local.getAllocationSize(layout_);
  const std::uint64_t offset = llvm::alignTo(code_.local_bytes, local.getAlign());
  if (!size || offset + *size > most) {
    throw Unsupported(size ? "more than 512 KiB of local arrays" : "an array of variable length");
  }
  code_.local_bytes = static_cast<std::uint32_t>(offset + *size);
  return constant(window::local + offset, Scalar::u64);
}

Selector::Location Selector::location_of(const llvm::Value* pointer) {
  const auto found = locations_.find(pointer);
  return found != locations_.end() ? found->second : Location{register_of(pointer)};
}

RegisterId Selector::select_address(llvm::GetElementPtrInst& element) {
  scalar_of(element.getType()); // refuses a vector of pointers
  llvm::MapVector<llvm::Value*, llvm::APInt> scales;
  llvm::APInt offset{64, 0};
  element.collectOffset(layout_, 64, scales, offset);
  Location location = location_of(element.getPointerOperand());
  location.offset += offset.getSExtValue();
  for (const auto& [value, scale] : scales) {
    // A GPU widens, scales and adds in one instruction.
    const bool is_unsigned = llvm::isa<llvm::ZExtInst>(value);
    const llvm::Value* index = is_unsigned || llvm::isa<llvm::SExtInst>(value)
                                   ? llvm::cast<llvm::CastInst>(value)->getOperand(0)
                                   : value;
    location.base = compute({.op = Op::index,
                             .type = scalar_of(index->getType(), !is_unsigned),
                             .a = location.base,
                             .b = is_unsigned ? register_of(index) : sign_extended(index),
                             .immediate = scale.getSExtValue()});
  }
  locations_[&element] = location;
  return location.offset == 0
             ? location.base
             : compute(Op::add, Scalar::u64, location.base,
                       constant(static_cast<std::uint64_t>(location.offset), Scalar::u64));
}

Instruction Selector::access(Op op, const llvm::Value* pointer, const Leaf& leaf,
                             llvm::Align alignment) {
  const auto size = static_cast<std::uint8_t>(layout_.getTypeStoreSize(leaf.type));
  const auto [base, first] = location_of(pointer);
  const std::int64_t offset = first + leaf.offset;
  VectorAccess& vector = vector_access_;
  const bool joins = vector.op == op && vector.next.base == base && vector.next.offset == offset &&
                     offset < vector.end;
  if (!joins) {
    const std::uint64_t aligned =
        llvm::commonAlignment(alignment, static_cast<std::uint64_t>(leaf.offset)).value();
    vector.end = offset + static_cast<std::int64_t>(std::min<std::uint64_t>(aligned, 16));
  }
  vector = {op, {base, offset + size}, vector.end};
  return {.op = op,
          .type = scalar_of(leaf.type),
          .variant = size,
          .cost = !joins,
          .a = base,
          .immediate = offset};
}

Selector::Registers Selector::select_load(llvm::LoadInst& load) {
  const llvm::Value* pointer = load.getPointerOperand();
  llvm::APInt offset{64, 0};
  const auto structure =
      structure_offsets_.find(pointer->stripAndAccumulateConstantOffsets(layout_, offset, true));
  Registers result;
  for (const Leaf& leaf : leaves_of(load.getType())) {
    if (structure != structure_offsets_.end() && !offset.isNegative()) {
      result.push_back(uniform(
          {structure->second + offset.getZExtValue() + static_cast<std::uint64_t>(leaf.offset),
           static_cast<std::uint32_t>(layout_.getTypeStoreSize(leaf.type)),
           is_wide(scalar_of(leaf.type))}));
      continue;
    }
    const Op op = load.isSimple() ? Op::load : Op::load_volatile;
    result.push_back(compute(access(op, pointer, leaf, load.getAlign())));
    if (may_be_global(pointer)) {
      in_flight_.insert(result.back());
    }
  }
  return result;
}

void Selector::select_store(llvm::StoreInst& store) {
  const Registers values = registers_of(store.getValueOperand());
  const std::vector<Leaf> leaves = leaves_of(store.getValueOperand()->getType());
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    Instruction instruction =
        access(Op::store, store.getPointerOperand(), leaves[i], store.getAlign());
    instruction.b = values[i];
    emit(instruction);
  }
}

RegisterId Selector::select_atomic(llvm::AtomicRMWInst& atomic) {
  using Is = llvm::AtomicRMWInst;
  static const std::map<Is::BinOp, AtomicKind> kinds{
      {Is::Xchg, AtomicKind::exchange},      {Is::Add, AtomicKind::add},
      {Is::FAdd, AtomicKind::add},           {Is::Sub, AtomicKind::subtract},
      {Is::FSub, AtomicKind::subtract},      {Is::And, AtomicKind::bit_and},
      {Is::Or, AtomicKind::bit_or},          {Is::Xor, AtomicKind::bit_xor},
      {Is::Min, AtomicKind::minimum},        {Is::UMin, AtomicKind::minimum},
      {Is::Max, AtomicKind::maximum},        {Is::UMax, AtomicKind::maximum},
      {Is::UIncWrap, AtomicKind::increment}, {Is::UDecWrap, AtomicKind::decrement}};
  const Is::BinOp operation = atomic.getOperation();
  if (!kinds.contains(operation)) {
    throw Unsupported("the atomic " + Is::getOperationName(operation).str());
  }
  return select_atomic(atomic, kinds.at(operation), operation == Is::Min || operation == Is::Max,
                       atomic.getValOperand());
}

RegisterId Selector::select_atomic(llvm::Instruction& atomic, AtomicKind kind, bool is_signed,
                                   const llvm::Value* operand, RegisterId compared) {
  const std::uint64_t bits = layout_.getTypeSizeInBits(operand->getType());
  if (bits != 32 && bits != 64) {
    throw Unsupported("an atomic of " + std::to_string(bits) + " bits");
  }
  const Location location = location_of(atomic.getOperand(0));
  const Instruction instruction{.op = Op::atomic,
                                .type = scalar_of(operand->getType(), is_signed),
                                .variant = static_cast<std::uint8_t>(kind),
                                .a = location.base,
                                .b = register_of(operand),
                                .c = compared,
                                .immediate = location.offset};
  if (atomic.use_empty() && kind != AtomicKind::compare_exchange) {
    emit(instruction);
    return zero_register;
  }
  const RegisterId old = compute(instruction);
  if (may_be_global(atomic.getOperand(0))) {
    in_flight_.insert(old);
  }
  return old;
}

} // namespace laegis::cuda

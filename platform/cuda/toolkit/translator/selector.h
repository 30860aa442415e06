#pragma once

#include "platform/cuda/toolkit/translator/translator.h"

namespace laegis::cuda {

/// Chooses the instructions of one kernel, and says what each would cost a GPU.
class Selector {
public:
  Selector(llvm::Function& kernel, DataPlacement& data, Sites& sites)
      : kernel_(kernel), layout_(kernel.getDataLayout()), data_(data), sites_(sites) {}

  KernelCode select();

private:
  /// A value is held in a register for each of its scalars.
  using Registers = llvm::SmallVector<RegisterId, 2>;
  struct Leaf {
    llvm::Type* type;
    std::int64_t offset;
  };
  struct Location {
    RegisterId base = zero_register;
    std::int64_t offset = 0;
  };
  /// A GPU's access may be 16 bytes wide, which takes several of ours.
  struct VectorAccess {
    Op op = Op::exit;
    Location next{};
    std::int64_t end = 0;
  };

  // selector.cpp
  void place_arguments();
  void select_block(llvm::BasicBlock& block);
  Registers select(llvm::Instruction& instruction);
  Registers select_aggregate(llvm::Instruction& instruction);
  void select_terminator(llvm::Instruction& terminator);
  Registers registers_of(const llvm::Value* value);
  RegisterId register_of(const llvm::Value* value) { return registers_of(value).front(); }
  Registers new_registers(llvm::Type* type);
  std::vector<Leaf> leaves_of(llvm::Type* type, std::int64_t offset = 0) const;
  Scalar scalar_of(llvm::Type* type, bool is_signed = false) const;
  RegisterId uniform(Uniform value);
  RegisterId constant(std::uint64_t bits, Scalar type) { return uniform({bits, 0, is_wide(type)}); }
  /// These append an instruction, after a wait if it needs one. The second gives it a result.
  void emit(Instruction instruction);
  RegisterId compute(Instruction instruction);
  RegisterId compute(Op op, Scalar type, RegisterId a, RegisterId b = zero_register,
                     std::uint8_t cost = 1) {
    return compute({.op = op, .type = type, .cost = cost, .a = a, .b = b});
  }
  void wait();

  // select_arithmetic.cpp
  RegisterId select_binary(llvm::BinaryOperator& operation);
  RegisterId select_comparison(llvm::CmpInst& comparison);
  RegisterId select_cast(llvm::CastInst& cast);
  RegisterId on_integers(Op op, bool is_signed, llvm::User& operation, std::uint8_t cost = 1);
  RegisterId convert(RegisterId value, Scalar from, Scalar to, std::uint8_t cost);
  RegisterId sign_extended(const llvm::Value* value);
  RegisterId truncated(RegisterId value, llvm::Type* type);
  RegisterId sign_bit(llvm::Type* type);

  // select_access.cpp
  RegisterId select_local(llvm::AllocaInst& local);
  RegisterId select_address(llvm::GetElementPtrInst& element);
  Registers select_load(llvm::LoadInst& load);
  void select_store(llvm::StoreInst& store);
  RegisterId select_atomic(llvm::AtomicRMWInst& atomic);
  RegisterId select_atomic(llvm::Instruction& atomic, AtomicKind kind, bool is_signed,
                           const llvm::Value* operand, RegisterId compared = zero_register);
  Location location_of(const llvm::Value* pointer);
  Instruction access(Op op, const llvm::Value* pointer, const Leaf& leaf, llvm::Align alignment);

  // select_call.cpp
  Registers select_call(llvm::CallBase& call);
  std::optional<RegisterId> select_warp_call(llvm::CallBase& call, llvm::StringRef name);
  std::optional<RegisterId> select_identity(llvm::StringRef name);
  std::optional<RegisterId> select_intrinsic(llvm::CallBase& call);
  std::optional<RegisterId> select_maths(llvm::CallBase& call, llvm::StringRef name);

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  DataPlacement& data_;
  Sites& sites_;
  KernelCode code_;

  std::vector<std::vector<Instruction>> blocks_;
  std::map<const llvm::BasicBlock*, std::int64_t> block_numbers_;
  std::vector<bool> wide_;
  std::map<const llvm::Value*, Registers> values_;
  std::map<const llvm::PHINode*, Registers> incoming_; // which each predecessor writes
  std::map<const llvm::Value*, Location> locations_;
  std::map<const llvm::Value*, std::uint32_t> structure_offsets_; // among the parameters
  std::map<std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>, RegisterId> uniforms_;
  std::set<RegisterId> in_flight_;
  VectorAccess vector_access_;
  std::uint32_t site_ = 0;
};

} // namespace laegis::cuda

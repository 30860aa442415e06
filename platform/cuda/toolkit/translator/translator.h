#pragma once

#include "platform/cuda/abi/image.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <map>
#include <optional>
#include <set>

/// Turns the LLVM IR of a program's device code into the simulator's instructions.
namespace laegis::cuda {

/// LLVM's numbers for the NVPTX address spaces.
inline constexpr unsigned shared_space = 3;
inline constexpr unsigned constant_space = 4;

/// What the simulator cannot run, as a noun phrase.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::vector<llvm::Function*> kernels_in(llvm::Module& module);

/// Optimises as for a GPU, inlines every call, and leaves only operations that we have.
void prepare(llvm::Module& module);

/// An order in which a loop's blocks lie together, before its exits. Lanes that have diverged
/// then meet again if those that are furthest behind always run first.
std::vector<llvm::BasicBlock*> convergent_order(llvm::Function& kernel);
/// Moves each load ahead of the uses of earlier ones that it does not need, as a GPU's compiler
/// does.
void hoist_loads(llvm::Function& kernel);
bool may_be_global(const llvm::Value* pointer);

/// Where the variables and literals lie.
class DataPlacement {
public:
  DataPlacement(llvm::Module& module, Image& image);

  /// Lays out the shared variables that it uses.
  void enter(const llvm::Function& kernel, KernelCode& code);
  /// Of a number or a pointer.
  std::uint64_t bits_of(const llvm::Constant* constant) const;

private:
  void write(const llvm::Constant* constant, char* to) const;

  const llvm::DataLayout& layout_;
  std::map<const llvm::Value*, std::uint64_t> addresses_;
};

/// Names source lines, and collects what is refused at them.
class Sites {
public:
  /// A line in one of `library_folders` stands for the line that called it.
  Sites(Image& image, std::vector<std::string> library_folders)
      : image_(image), library_folders_(std::move(library_folders)) {}

  std::uint32_t number_of(const llvm::Instruction& instruction);
  void refuse(const llvm::Instruction& instruction, const std::string& what);
  const std::set<std::string>& refusals() const { return refusals_; }

private:
  std::optional<std::string> line_of(const llvm::Instruction& instruction) const;

  Image& image_;
  std::vector<std::string> library_folders_;
  std::map<std::string, std::uint32_t> numbers_;
  std::set<std::string> refusals_;
};

/// Drops what nothing uses, and gives the numbered registers their offsets. Jumps name blocks
/// before, and instructions after.
void allocate_registers(std::vector<std::vector<Instruction>> blocks, const std::vector<bool>& wide,
                        KernelCode& code);

} // namespace laegis::cuda

#include "platform/cuda/toolkit/translator/translator.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace laegis::cuda {

std::optional<std::string> Sites::line_of(const llvm::Instruction& instruction) const {
  for (const llvm::DILocation* place = instruction.getDebugLoc().get(); place != nullptr;
       place = place->getInlinedAt()) {
    const llvm::StringRef file = place->getFilename();
    if (llvm::none_of(library_folders_,
                      [&](const std::string& folder) { return file.starts_with(folder); })) {
      if (place->getLine() == 0) {
        break;
      }
      return file.str() + ':' + std::to_string(place->getLine());
    }
  }
  return std::nullopt;
}

std::uint32_t Sites::number_of(const llvm::Instruction& instruction) {
  // What the optimiser has moved or merged has no line, but its operands or its users may.
  std::optional<std::string> line = line_of(instruction);
  const auto borrow = [&](const auto& values) {
    for (const llvm::Value* value : values) {
      const auto* other = llvm::dyn_cast<llvm::Instruction>(value);
      line = !line && other != nullptr ? line_of(*other) : line;
    }
  };
  borrow(instruction.operands());
  borrow(instruction.users());
  if (!line) {
    const llvm::DISubprogram* kernel = instruction.getFunction()->getSubprogram();
    line = kernel != nullptr ? kernel->getFilename().str() + ':' + std::to_string(kernel->getLine())
                             : "an unknown line";
  }
  const auto [entry, is_new] = numbers_.try_emplace(*line, image_.sites.size());
  if (is_new) {
    image_.sites.push_back(*line);
  }
  return entry->second;
}

void Sites::refuse(const llvm::Instruction& instruction, const std::string& what) {
  const std::uint32_t site = number_of(instruction);
  refusals_.insert(image_.sites[site] + ": error: " + what + " is not supported in device code");
}

} // namespace laegis::cuda

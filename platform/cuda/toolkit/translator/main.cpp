// translator OUTPUT LIBRARY_FOLDER BITCODE...
#include "platform/cuda/toolkit/translator/selector.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <fstream>
#include <iostream>

namespace laegis::cuda {
namespace {

/// Two files may each have a kernel or a variable of one name, so these get their file's number.
void qualify_names(llvm::Module& module, std::size_t file) {
  const std::string suffix = "#" + std::to_string(file);
  for (llvm::Function& function : module) {
    function.setComdat(nullptr);
    if (!function.isDeclaration() && function.hasExternalLinkage()) {
      function.setLinkage(llvm::GlobalValue::WeakODRLinkage);
    }
  }
  for (llvm::Function* kernel : kernels_in(module)) {
    kernel->setName(kernel->getName() + suffix);
    kernel->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    // Clang makes a static variable external if the host uses it.
    if (variable.isExternallyInitialized() && !variable.isDeclaration() &&
        (variable.hasLocalLinkage() || variable.getName().contains("_ZL") ||
         variable.getName().contains("_GLOBAL__N"))) {
      variable.setName(variable.getName() + suffix);
      variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

std::unique_ptr<llvm::Module> link(const std::vector<std::string>& files,
                                   llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> program;
  for (std::size_t i = 0; i < files.size(); ++i) {
    llvm::SMDiagnostic problem;
    std::unique_ptr<llvm::Module> module = llvm::parseIRFile(files[i], problem, context);
    if (!module) {
      throw std::runtime_error(problem.getMessage().str());
    }
    qualify_names(*module, i);
    if (!program) {
      program = std::move(module);
    } else if (llvm::Linker::linkModules(*program, std::move(module))) {
      throw std::runtime_error("the device code does not link");
    }
  }
  return program;
}

int translate(const std::vector<std::string>& words) {
  llvm::LLVMContext context;
  Image image;
  if (const auto program = link({words.begin() + 2, words.end()}, context)) {
    prepare(*program);
    DataPlacement data{*program, image};
    Sites sites{image, {words[1], "/usr/include/", "/usr/lib/", "/usr/bin/../"}};
    for (llvm::Function* kernel : kernels_in(*program)) {
      image.kernels.push_back(Selector{*kernel, data, sites}.select());
    }
    for (const std::string& refusal : sites.refusals()) {
      std::cerr << refusal << '\n';
    }
    if (!sites.refusals().empty()) {
      return 1;
    }
  }
  ImageWriter writer;
  transfer(writer, image);
  std::ofstream output{words[0], std::ios::binary};
  output << image_mark << image_version << writer.text << std::flush;
  return output ? 0 : 1;
}

} // namespace
} // namespace laegis::cuda

int main(int count, char** words) {
  try {
    return count < 3 ? 2 : laegis::cuda::translate({words + 1, words + count});
  } catch (const laegis::cuda::Unsupported& error) {
    std::cerr << "error: " << error.what() << " is not supported\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return 1;
}

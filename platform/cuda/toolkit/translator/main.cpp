// translator OUTPUT LIBRARY_FOLDER BITCODE...
#include "platform/cuda/toolkit/translator/selector.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <fstream>
#include <iostream>

namespace laegis::cuda {
namespace {

using Modules = std::vector<std::unique_ptr<llvm::Module>>;

/// As with nvcc, each file has its own of what several define. What one defines, all may use.
std::set<std::string> names_defined_twice(const Modules& modules) {
  std::set<std::string> once;
  std::set<std::string> twice;
  for (const auto& module : modules) {
    for (const llvm::GlobalObject& object : module->global_objects()) {
      if (!object.isDeclaration() && !once.insert(object.getName().str()).second) {
        twice.insert(object.getName().str());
      }
    }
  }
  return twice;
}

/// Kernels, and variables that are a file's own, get its number.
void qualify_names(llvm::Module& module, std::size_t file, const std::set<std::string>& repeated) {
  const auto qualify = [&](llvm::GlobalObject& object) {
    object.setName(object.getName() + "#" + std::to_string(file));
    object.setLinkage(llvm::GlobalValue::ExternalLinkage);
  };
  for (llvm::Function* kernel : kernels_in(module)) {
    qualify(*kernel);
  }
  for (llvm::Function& function : module) {
    function.setComdat(nullptr);
    if (!function.isDeclaration() && repeated.contains(function.getName().str())) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    const llvm::StringRef name = variable.getName();
    if (variable.isDeclaration() || name.starts_with("llvm.")) {
      continue;
    }
    if (variable.isExternallyInitialized()) {
      if (variable.hasLocalLinkage() || repeated.contains(name.str())) {
        variable.setComdat(nullptr);
        qualify(variable);
      }
    } else if (repeated.contains(name.str())) {
      variable.setComdat(nullptr);
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

std::unique_ptr<llvm::Module> link(const std::vector<std::string>& files,
                                   llvm::LLVMContext& context) {
  Modules modules;
  for (const std::string& file : files) {
    llvm::SMDiagnostic problem;
    if (!modules.emplace_back(llvm::parseIRFile(file, problem, context))) {
      throw std::runtime_error(problem.getMessage().str());
    }
  }
  const std::set<std::string> repeated = names_defined_twice(modules);
  for (std::size_t i = 0; i < modules.size(); ++i) {
    qualify_names(*modules[i], i, repeated);
    if (i > 0 && llvm::Linker::linkModules(*modules[0], std::move(modules[i]))) {
      throw std::runtime_error("the device code does not link");
    }
  }
  return modules.empty() ? nullptr : std::move(modules[0]);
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

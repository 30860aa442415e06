#include "platform/cuda/compiler/toolkit.h"

#include "models/base/crypto/hash.h"
#include "models/base/util/errors.h"
#include "platform/io/external_program.h"
#include "platform/io/output_file.h"

#include <fmt/format.h>

#include <cstring>
#include <iostream>

namespace laegis::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* llvm_config = "llvm-config-19";
constexpr std::string_view what_to_install =
    "laegis cc needs clang 19 and LLVM 19's headers. On Debian or Ubuntu: "
    "sudo apt-get install clang-19 llvm-19-dev";

constexpr std::array aliases{
    "builtin_types.h",    "cuda_profiler_api.h",        "device_atomic_functions.h",
    "device_functions.h", "device_launch_parameters.h", "device_types.h",
    "host_defines.h",     "math_functions.h",           "vector_functions.h"};

struct Lacking {
  const char* name;
  std::vector<const char*> headers;
};

/// Each of these headers is an error that names what it is.
const std::vector<Lacking>& lacking() {
  static const std::vector<Lacking> all{
      {"cuBLAS", {"cublas.h", "cublas_v2.h", "cublasLt.h", "cublas_api.h"}},
      {"cuDNN", {"cudnn.h", "cudnn_frontend.h"}},
      {"cuFFT", {"cufft.h", "cufftXt.h"}},
      {"cuRAND", {"curand.h", "curand_kernel.h"}},
      {"cuSPARSE", {"cusparse.h", "cusparse_v2.h"}},
      {"cuSOLVER", {"cusolverDn.h", "cusolverSp.h"}},
      {"NCCL", {"nccl.h"}},
      {"NVRTC", {"nvrtc.h"}},
      {"half precision", {"cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h"}},
      {"tensor cores", {"mma.h"}},
      {"graphics interoperation", {"cuda_gl_interop.h"}},
      {"textures", {"cuda_texture_types.h", "texture_fetch_functions.h", "texture_types.h"}},
      {"CUB", {"cub/cub.cuh"}},
      {"libcu++", {"cuda/atomic", "cuda/barrier", "cuda/pipeline"}},
      {"Thrust",
       {"thrust/device_vector.h", "thrust/host_vector.h", "thrust/device_ptr.h", "thrust/reduce.h",
        "thrust/scan.h", "thrust/sort.h"}}};
  return all;
}

std::map<fs::path, std::string> all_files() {
  std::map<fs::path, std::string> files;
  for (const ShippedFile& file : toolkit_files()) {
    files[file.path] = file.text;
  }
  const fs::path headers = Toolkit{}.headers();
  for (const char* alias : aliases) {
    files[headers / alias] = "#include <cuda_runtime.h>\n";
  }
  for (const auto& [name, paths] : lacking()) {
    for (const char* path : paths) {
      files[headers / path] = fmt::format("#error laegis cc does not support {}\n", name);
    }
  }
  // One unit for each, as LLVM's headers take most of the time.
  for (const ShippedFile& file : toolkit_files()) {
    if (const fs::path path = file.path; path.extension() == ".cpp") {
      files[path.parent_path().filename().concat(".cpp")] +=
          fmt::format("#include \"{}\"\n", file.path);
    }
  }
  return files;
}

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path{value != nullptr ? value : ""};
  };
  if (variable("XDG_CACHE_HOME").is_absolute()) {
    return variable("XDG_CACHE_HOME") / "laegis";
  }
  if (!variable("HOME").is_absolute()) {
    throw InputError("laegis cc needs a cache folder: set HOME or XDG_CACHE_HOME");
  }
  return variable("HOME") / ".cache/laegis";
}

void build(const Toolkit& toolkit) {
  const std::string llvm_headers = run_program(llvm_config, {"--includedir"}).output;
  const std::string llvm_libraries = run_program(llvm_config, {"--libdir"}).output;
  if (!fs::exists(llvm_headers + "/llvm/IR/Module.h")) {
    throw InputError(std::string{what_to_install});
  }
  const auto compile = [&](const char* unit, const fs::path& output,
                           std::vector<std::string> words) {
    words.insert(words.begin(), {"-std=c++20", "-w", "-I" + toolkit.folder.string(),
                                 toolkit.folder / unit, "-o", output});
    if (const ProgramExit compiled = run_program(clang, words); compiled.status != 0) {
      throw std::runtime_error("the CUDA toolkit does not build:\n" + compiled.output);
    }
  };
  compile("translator.cpp", toolkit.translator(),
          {"-isystem", llvm_headers, "-L" + llvm_libraries, "-Wl,-rpath," + llvm_libraries,
           "-lLLVM-19"});
  compile("runtime.cpp", toolkit.runtime(), {"-O1", "-fPIC", "-c", "-isystem", toolkit.headers()});
}

} // namespace

Toolkit ready_toolkit() {
  if (!is_on_path(clang) || !is_on_path(llvm_config)) {
    throw InputError(std::string{what_to_install});
  }
  const std::map<fs::path, std::string> files = all_files();
  Sha256 hash;
  for (const auto& [path, text] : files) {
    hash.update(std::as_bytes(std::span{path.native()}));
    hash.update(std::as_bytes(std::span{text}));
  }
  Toolkit cached{cache_folder() / ("cuda-" + hash.hex_digest().substr(0, 16))};
  if (fs::exists(cached.translator()) && fs::exists(cached.runtime())) {
    return cached;
  }

  const ScratchFolder scratch{cache_folder()};
  std::cerr << "laegis: building the CUDA toolkit once, in " << cached.folder.string() << '\n';
  for (const auto& [path, text] : files) {
    fs::create_directories((scratch.path() / path).parent_path());
    write_file(scratch.path() / path, text);
  }
  build({scratch.path()});
  if (!fs::exists(cached.translator()) || !fs::exists(cached.runtime())) {
    std::error_code error; // another command may have been quicker
    fs::remove_all(cached.folder, error);
    fs::rename(scratch.path(), cached.folder, error);
  }
  return cached;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  std::string name = parent / "laegis-cc-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError(parent.string() + ": cannot make a folder there: " + std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

} // namespace laegis::cuda

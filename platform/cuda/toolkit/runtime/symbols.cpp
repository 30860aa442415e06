// Kernels and device variables, which host code knows by the addresses of their stand-ins.
#include "platform/cuda/abi/image.h"
#include "platform/cuda/toolkit/runtime/link.h"

#include <algorithm>
#include <map>
#include <mutex>

using namespace laegis::cuda;

namespace {

struct FoundKernel {
  cudaError_t error;
  std::uint64_t index;
  std::size_t shared_bytes;
  std::vector<Argument> arguments;
};

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared;
  cudaStream_t stream;
};

thread_local std::vector<Configuration> configurations;

/// It is never destroyed, as the program's destructors may launch.
std::map<const void*, std::string>& symbols() {
  static auto& all = *new std::map<const void*, std::string>;
  return all;
}

void add_symbol(void** file, const void* stand_in, const char* name) {
  symbols().try_emplace(stand_in, std::string{name} + '#' + reinterpret_cast<const char*>(file));
}

std::span<const std::byte> symbol_of(const void* stand_in) {
  static constexpr std::string_view unknown = "that host address";
  const auto found = symbols().find(stand_in);
  return std::as_bytes(
      std::span{found != symbols().end() ? std::string_view{found->second} : unknown});
}

const FoundKernel& kernel_of(const void* stand_in) {
  static std::mutex finding;
  static auto& known = *new std::map<const void*, FoundKernel>;
  const std::scoped_lock lock{finding};
  if (!known.contains(stand_in) || known.at(stand_in).error != cudaSuccess) {
    constexpr std::size_t most_arguments = 4096;
    std::vector<Argument> arguments(most_arguments);
    const Answer answer = call(Call::find_kernel, {}, symbol_of(stand_in),
                               std::as_writable_bytes(std::span{arguments}));
    arguments.resize(answer.received / sizeof(Argument));
    known[stand_in] = {answer.error, answer.values[0], answer.values[1], arguments};
  }
  return known.at(stand_in);
}

template <class Copy>
cudaError_t copy_with(const void* symbol, size_t size, size_t offset, Copy copy) {
  const Answer found = call(Call::find_variable, {}, symbol_of(symbol));
  if (found.error != cudaSuccess) {
    return found.error;
  }
  return offset <= found.values[1] && size <= found.values[1] - offset
             ? copy(reinterpret_cast<void*>(found.values[0] + offset))
             : refuse(cudaErrorInvalidValue, "a copy is larger than its variable");
}

} // namespace

// Clang calls these as the program starts. In place of its device code, a file has its number.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) { return static_cast<void***>(wrapper)[1]; }
void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

int __cudaRegisterFunction(void** file, const void* stub, const char* name, const char*, int, void*,
                           void*, void*, void*, int*) {
  add_symbol(file, stub, name);
  return 0;
}

void __cudaRegisterVar(void** file, const void* shadow, const char* name, const char*, int, size_t,
                       int, int) {
  add_symbol(file, shadow, name);
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  const Configuration& last = configurations.back();
  *grid = last.grid;
  *block = last.block;
  *shared = last.shared;
  *stream = last.stream;
  configurations.pop_back();
  return cudaSuccess;
}
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  configurations.push_back({grid, block, shared, stream});
  return 0;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  const FoundKernel& found = kernel_of(kernel);
  if (found.error != cudaSuccess) {
    return found.error;
  }
  std::vector<std::byte> parameters(first_argument_offset);
  std::memcpy(parameters.data(), &block, sizeof block);
  std::memcpy(&parameters[sizeof block], &grid, sizeof grid);
  for (const Argument& argument : found.arguments) {
    parameters.resize(argument.offset + argument.size);
    std::memcpy(parameters.data() + argument.offset, *arguments++, argument.size);
  }
  return call(Call::launch, {found.index, shared, word_of(stream)}, parameters).error;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  const FoundKernel& found = kernel_of(kernel);
  *attributes = {found.shared_bytes, 1024};
  return found.error;
}

/// A launch may have all of an SM's shared memory without asking.
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute, int) {
  return kernel_of(kernel).error;
}

cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache preference) {
  return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared) {
  if (threads <= 0) {
    return refuse(cudaErrorInvalidValue, "a block has no threads");
  }
  const FoundKernel& found = kernel_of(kernel);
  const Properties gpu = properties();
  const std::uint64_t warps = (static_cast<unsigned>(threads) + warp_lanes - 1) / warp_lanes;
  const std::uint64_t bytes = std::max<std::uint64_t>(found.shared_bytes + shared, 1);
  *blocks = static_cast<int>(std::min({gpu.blocks, gpu.warps / warps, gpu.shared_memory / bytes}));
  return found.error;
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return give(pointer, call(Call::find_variable, {}, symbol_of(symbol)));
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  const Answer found = call(Call::find_variable, {}, symbol_of(symbol));
  *size = found.values[1];
  return found.error;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_with(symbol, size, offset,
                   [&](void* to) { return cudaMemcpy(to, from, size, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_with(symbol, size, offset,
                   [&](void* from) { return cudaMemcpy(to, from, size, kind); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_with(symbol, size, offset,
                   [&](void* to) { return cudaMemcpyAsync(to, from, size, kind, stream); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_with(symbol, size, offset,
                   [&](void* from) { return cudaMemcpyAsync(to, from, size, kind, stream); });
}

#include "platform/cuda/toolkit/runtime/link.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace laegis::cuda;

namespace {

cudaError_t allow_peer(int peer, bool is_allowed) {
  if (peer == current_device()) {
    return refuse(cudaErrorInvalidDevice, "a device is not its own peer");
  }
  return check_device(peer) != cudaSuccess
             ? last_error()
             : call(Call::allow_peer, {static_cast<unsigned>(peer), is_allowed ? 1U : 0U}).error;
}

cudaError_t give_number(int* result, int value) {
  *result = value;
  return cudaSuccess;
}

} // namespace

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }

const char* cudaGetErrorName(cudaError_t error) {
#define NAME(name, number, text)                                                                   \
  case name: return #name;
  switch (error) { __LAEGIS_ERRORS(NAME) }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define TEXT(name, number, text)                                                                   \
  case name: return text;
  switch (error) { __LAEGIS_ERRORS(TEXT) }
  return "unrecognized error code";
}

cudaError_t cudaGetDeviceCount(int* count) {
  return give_number(count, static_cast<int>(properties().gpus));
}
cudaError_t cudaGetDevice(int* device) { return give_number(device, current_device()); }
cudaError_t cudaSetDevice(int device) {
  return check_device(device) != cudaSuccess ? last_error()
                                             : give_number(&current_device(), device);
}
cudaError_t cudaDriverGetVersion(int* version) { return give_number(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give_number(version, CUDART_VERSION); }

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  if (check_device(device) != cudaSuccess || check_device(peer) != cudaSuccess) {
    return last_error();
  }
  return give_number(can_access, device != peer && properties().has_peer_link != 0 ? 1 : 0);
}
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) { return allow_peer(peer, true); }
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return allow_peer(peer, false); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* answer, int device) {
  if (check_device(device) != cudaSuccess) {
    return last_error();
  }
  const int own = std::exchange(current_device(), device);
  const Properties gpu = properties();
  current_device() = own;
  cudaDeviceProp all{};
  std::strcpy(all.name, "LAEGIS virtual GPU");
  all.totalGlobalMem = gpu.memory;
  all.multiProcessorCount = static_cast<int>(gpu.multiprocessors);
  all.clockRate = static_cast<int>(gpu.clock_hertz / 1000);
  all.maxThreadsPerMultiProcessor = static_cast<int>(gpu.warps * warp_lanes);
  all.maxBlocksPerMultiProcessor = static_cast<int>(gpu.blocks);
  all.sharedMemPerMultiprocessor = all.sharedMemPerBlockOptin = gpu.shared_memory;
  // The limits of compute capability 9.0, for which the device code was compiled.
  all.major = 9;
  all.warpSize = warp_lanes;
  all.sharedMemPerBlock = 48 << 10;
  all.totalConstMem = all.regsPerBlock = all.regsPerMultiprocessor = 64 << 10;
  all.maxThreadsPerBlock = 1024;
  std::ranges::copy(std::array{1024, 1024, 64}, all.maxThreadsDim);
  std::ranges::copy(std::array{INT32_MAX, 65535, 65535}, all.maxGridSize);
  all.memPitch = INT32_MAX;
  all.textureAlignment = 512;
  all.asyncEngineCount = 2;
  all.deviceOverlap = all.concurrentKernels = 1;
  all.unifiedAddressing = all.managedMemory = all.concurrentManagedAccess = 1;
  all.pciBusID = device;
  *answer = all;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  cudaDeviceProp all{};
  const cudaError_t error = cudaGetDeviceProperties(&all, device);
#define FIELD(name, number, field)                                                                 \
  case name: *value = static_cast<int>(all.field); return error;
  switch (attribute) { __LAEGIS_ATTRIBUTES(FIELD) }
  return refuse(cudaErrorInvalidValue, "the device has no such attribute");
}

cudaError_t cudaDeviceSynchronize() { return call(Call::synchronize).error; }
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceSynchronize(); }

// These set what has no part in the model: the host's way of waiting, L1, and a profiler.
cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t) { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) {
  warn("the program chooses a size of L1 cache, which is not modelled");
  return cudaSuccess;
}

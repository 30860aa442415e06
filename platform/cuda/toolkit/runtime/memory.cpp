#include "platform/cuda/toolkit/runtime/link.h"

#include <cstring>

using namespace laegis::cuda;

namespace {

cudaError_t allocate(void** pointer, Space space, size_t size) {
  if (pointer == nullptr) {
    return refuse(cudaErrorInvalidValue, "an allocation was given nowhere to put its pointer");
  }
  *pointer = nullptr;
  return size == 0 ? cudaSuccess
                   : give(pointer, call(Call::allocate, {static_cast<std::uint64_t>(space), size}));
}

/// As with unified addressing, the pointers alone say which way it goes.
cudaError_t copy(void* to, const void* from, size_t size, cudaStream_t stream, bool is_blocking) {
  if (size == 0) {
    return cudaSuccess;
  }
  if (to == nullptr || from == nullptr) {
    return refuse(cudaErrorInvalidValue, "a copy was given a null pointer");
  }
  const bool receives = !is_global(word_of(to));
  const bool sends = !is_global(word_of(from));
  if (receives && sends) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    std::memmove(to, from, size);
    return error;
  }
  return call(Call::copy,
              {word_of(to), word_of(from), size, word_of(stream), is_blocking ? 1U : 0U},
              {static_cast<const std::byte*>(from), sends ? size : 0},
              {static_cast<std::byte*>(to), receives ? size : 0})
      .error;
}

cudaError_t copy_peer(void* to, int to_device, const void* from, int from_device, size_t size,
                      cudaStream_t stream, bool is_blocking) {
  return check_device(to_device) != cudaSuccess || check_device(from_device) != cudaSuccess
             ? last_error()
             : copy(to, from, size, stream, is_blocking);
}

std::uint64_t processor_of(int device) {
  return device == cudaCpuDeviceId ? the_cpu : static_cast<std::uint64_t>(device);
}

} // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate(pointer, Space::device, size);
}
cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned) {
  return allocate(pointer, Space::managed, size);
}
cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocate(pointer, Space::pinned, size);
}
cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned) {
  return cudaMallocHost(pointer, size);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  constexpr size_t alignment = 512;
  *pitch = (width + alignment - 1) / alignment * alignment;
  return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaHostRegister(void*, size_t, unsigned) {
  warn(
      "cudaHostRegister is not modelled, so that memory is copied as pageable; use cudaMallocHost");
  return cudaSuccess;
}
cudaError_t cudaHostUnregister(void*) { return cudaSuccess; }

cudaError_t cudaFree(void* pointer) {
  return pointer != nullptr ? call(Call::free, {word_of(pointer), 0}).error : cudaSuccess;
}
cudaError_t cudaFreeHost(void* pointer) {
  return pointer != nullptr ? call(Call::free, {word_of(pointer), 1}).error : cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Properties gpu = properties();
  *free = gpu.free_memory;
  *total = gpu.memory;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const auto [space, gpu] = call(Call::classify, {word_of(pointer)}).values;
  const auto type = static_cast<cudaMemoryType>(space);
  void* const same = const_cast<void*>(pointer);
  *attributes = {type, static_cast<int>(gpu), type >= cudaMemoryTypeDevice ? same : nullptr,
                 type != cudaMemoryTypeDevice ? same : nullptr};
  return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void* first, size_t size, int device, cudaStream_t stream) {
  if (device != cudaCpuDeviceId && check_device(device) != cudaSuccess) {
    return last_error();
  }
  return call(Call::prefetch, {word_of(first), size, processor_of(device), word_of(stream)}).error;
}

cudaError_t cudaMemAdvise(const void* first, size_t size, cudaMemoryAdvise advice, int device) {
  // The other kinds ignore their device.
  device = advice == cudaMemAdviseSetPreferredLocation ? device : cudaCpuDeviceId;
  if (device != cudaCpuDeviceId && check_device(device) != cudaSuccess) {
    return last_error();
  }
  return call(Call::advise, {word_of(first), size, advice, processor_of(device)}).error;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind) {
  return copy(to, from, size, nullptr, true);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind,
                            cudaStream_t stream) {
  return copy(to, from, size, stream, false);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t size) {
  return copy_peer(to, to_device, from, from_device, size, nullptr, true);
}
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t size, cudaStream_t stream) {
  return copy_peer(to, to_device, from, from_device, size, stream, false);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  if (width > to_pitch || width > from_pitch) {
    return refuse(cudaErrorInvalidPitchValue, "a copy's rows are wider than their pitch");
  }
  if (to_pitch == width && from_pitch == width) {
    return cudaMemcpy(to, from, width * height, kind);
  }
  warn("cudaMemcpy2D is modelled as a copy for each row, and so takes too long");
  cudaError_t error = cudaSuccess;
  for (size_t row = 0; row < height && error == cudaSuccess; ++row) {
    error = cudaMemcpy(static_cast<char*>(to) + row * to_pitch,
                       static_cast<const char*>(from) + row * from_pitch, width, kind);
  }
  return error;
}

cudaError_t cudaMemsetAsync(void* first, int value, size_t size, cudaStream_t stream) {
  const Operands operands{word_of(first), static_cast<unsigned char>(value), size, word_of(stream)};
  return size > 0 ? call(Call::fill, operands).error : cudaSuccess;
}

/// It waits only if the host could see the bytes.
cudaError_t cudaMemset(void* first, int value, size_t size) {
  const cudaError_t error = cudaMemsetAsync(first, value, size, nullptr);
  const bool is_managed = call(Call::classify, {word_of(first)}).values[0] == cudaMemoryTypeManaged;
  return error == cudaSuccess && is_managed ? cudaStreamSynchronize(nullptr) : error;
}

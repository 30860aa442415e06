#pragma once

#include "platform/cuda/abi/protocol.h"

#include <cuda_runtime_api.h>

#include <span>
#include <string_view>

/// The program's side of the calls to the simulator.
namespace laegis::cuda {

using Operands = std::array<std::uint64_t, 5>;

struct Answer {
  cudaError_t error;
  std::array<std::uint64_t, 2> values;
  std::size_t received;
};

/// An error also becomes the thread's last one. Neither span may be in the runtime's own memory.
Answer call(Call what, Operands operands = {}, std::span<const std::byte> sent = {},
            std::span<std::byte> received = {});
void warn(std::string_view text);
/// Of the thread's device.
Properties properties();
/// The thread's, to which its calls go.
int& current_device();
cudaError_t check_device(int device);

/// Of an error that the simulator has not seen, and so has not warned of.
cudaError_t refuse(cudaError_t error, std::string_view cause);
cudaError_t& last_error();

/// Lets simulated time pass, and returns it.
std::uint64_t pass_ns(std::uint64_t duration);

inline std::uint64_t word_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Stores a call's first value if it succeeded.
template <class T>
cudaError_t give(T** result, const Answer& answer) {
  if (answer.error == cudaSuccess) {
    *result = reinterpret_cast<T*>(answer.values[0]);
  }
  return answer.error;
}

} // namespace laegis::cuda

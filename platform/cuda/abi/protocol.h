#pragma once

#include "platform/cuda/abi/bytecode.h"

#include <array>
#include <cstdint>

/// How a program's CUDA runtime calls the simulator. Only one of the two runs at a time.
namespace laegis::cuda {

inline constexpr const char* simulator_variable = "LAEGIS_CUDA";
inline constexpr int call_descriptor = 3;
/// The program maps this file at `window::global`, and sees pages of it as they are granted.
inline constexpr int view_descriptor = 4;

/// The comments give the operands, and what comes back. Before any call but `touch`, the program
/// gives up all its pages.
enum class Call : std::uint32_t {
  touch,          // address, is known to be a write -> is writable
  pass_time,      // nothing but the request's own time
  warn,           // the text follows
  properties,     // -> Properties follows
  find_kernel,    // the symbol follows -> index, static shared bytes; its Arguments follow
  find_variable,  // the symbol follows -> address, size
  allocate,       // Memory, size -> address
  free,           // address, is for host memory
  classify,       // address -> Memory, GPU
  copy,           // to, from, size, stream, is blocking; bytes follow from or for pageable memory
  fill,           // to, byte, size, stream
  prefetch,       // address, size, GPU or the_cpu, stream
  advise,         // address, size, cudaMemoryAdvise, GPU or the_cpu
  launch,         // index, dynamic shared bytes, stream; the parameters follow
  synchronize,    //
  allow_peer,     // GPU, is allowed
  create_stream,  // is non-blocking -> stream
  destroy_stream, // stream
  await_stream,   // stream, may block
  follow_event,   // stream, event
  create_event,   // has no time -> event
  destroy_event,  // event
  record_event,   // event, stream
  await_event,    // event, may block
  elapsed_time    // event, event -> picoseconds
};

inline constexpr std::uint64_t the_cpu = UINT64_MAX;

/// With the numbers of cudaMemoryType.
enum class Space : std::uint8_t { pageable, pinned, device, managed };

/// With the numbers of cudaError_t.
enum class Error : std::uint16_t {
  none = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_symbol = 13,
  invalid_device_function = 98,
  peer_access_unsupported = 217,
  invalid_handle = 400,
  not_ready = 600,
  peer_access_already_enabled = 704,
  peer_access_not_enabled = 705
};

struct Request {
  Call call = Call::pass_time;
  std::uint32_t gpu = 0; // the calling thread's
  std::array<std::uint64_t, 5> operands{};
  std::uint64_t following = 0;
  std::uint64_t passed_ns = 0; // in which the program slept or read the clock
};

struct Reply {
  std::uint64_t error = 0;
  std::array<std::uint64_t, 2> values{};
  std::uint64_t following = 0;
  std::uint64_t now_ns = 0;
};

struct Properties {
  std::uint64_t memory;
  std::uint64_t free_memory;
  std::uint64_t multiprocessors;
  std::uint64_t clock_hertz;
  std::uint64_t warps;  // of a multiprocessor
  std::uint64_t blocks; // likewise
  std::uint64_t shared_memory;
  std::uint64_t gpus;
  std::uint64_t has_peer_link;
};

/// Whether it is in the runtime's range. Any other host pointer is to pageable memory.
constexpr bool is_global(std::uint64_t pointer) {
  return pointer - window::global < window::global_size;
}

} // namespace laegis::cuda

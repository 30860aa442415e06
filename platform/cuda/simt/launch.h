#pragma once

#include "models/abi/peers.h"
#include "models/base/config/config.h"
#include "platform/cuda/abi/image.h"
#include "platform/cuda/simt/allocations.h"
#include "platform/cuda/simt/arithmetic.h"

#include <bitset>

namespace laegis::cuda {

/// What a kernel's instructions cost, besides what the platform's memory takes.
struct KernelTiming {
  Frequency clock;
  Count operations_per_cycle; // of an SM
  Cycles instruction_latency; // from one of a warp's instructions to its next
  Time load_latency;          // added whenever a block waits for memory to answer
  Time overhead;              // of each kernel
};

/// What all the launches of one program on one GPU share.
struct Device {
  const Image& image;
  const Allocations& allocations;
  KernelTiming timing;
  Count instruction_limit;
  std::function<Time()> now;
  std::function<void(std::string_view)> print;
  Count& instructions;                  // a GPU's, by warp
  Count& accesses;                      // of global memory, by thread
  std::bitset<peer::most_gpus> reached; // the GPUs whose device memory its kernels may use
  /// Its own device variables, as device code points to them: at `window::global`.
  std::optional<Allocation> variables{};

  /// Null unless its kernels may use all these bytes.
  const Allocation* find(Pointer first, Bytes size) const {
    const Allocation* found = allocations.holding(first, size);
    if (found == nullptr || found->space != Space::device) {
      return found != nullptr && found->space == Space::managed ? found : nullptr;
    }
    if (variables && found->first == window::global) {
      return &*variables;
    }
    return reached[found->gpu] ? found : nullptr;
  }
};

/// An instruction, with what can be worked out before it runs.
struct Decoded : Instruction {
  LaneFunction function;
  bool has_wide_result;
};

struct DecodedKernel {
  explicit DecodedKernel(const KernelCode& source);

  const KernelCode& code;
  std::vector<Decoded> instructions;
  Bytes parameter_bytes{first_argument_offset};
};

using Dimensions = std::array<std::uint32_t, 3>;

constexpr Count volume_of(Dimensions size) { return Count{size[0]} * size[1] * size[2]; }
constexpr Dimensions position_of(Count index, Dimensions size) {
  return {static_cast<std::uint32_t>(index % size[0]),
          static_cast<std::uint32_t>(index / size[0] % size[1]),
          static_cast<std::uint32_t>(index / size[0] / size[1])};
}

/// What the blocks of one grid share.
struct Launch {
  Launch(const Device& on, const DecodedKernel& decoded, std::vector<std::byte> given,
         Bytes dynamic_shared);

  const Device& device;
  const DecodedKernel& kernel;
  std::vector<std::byte> parameters;
  Bytes shared_bytes;
  Dimensions block_size{};
  Dimensions grid_size{};
  std::vector<std::byte> uniforms;
  std::vector<Lanes<std::uint32_t>> thread_ids; // by warp, then x, y and z
  std::vector<std::byte> constants;
};

} // namespace laegis::cuda

#pragma once

#include "models/base/util/bytes.h"

/// How a GPU names the memory and the channels of its peers, which count from 0 within a tenant.
namespace laegis::peer {

inline constexpr unsigned most_gpus = 8;

/// What the register PEER_LINK says.
enum class Protection : std::uint8_t { no_link, plaintext, sealed };

/// From here up, a GPU's DMA goes to its peers' HBM, and not to the host.
inline constexpr HostAddr first_window{std::uint64_t{1} << 47};
inline constexpr Bytes window_size{std::uint64_t{1} << 41};

constexpr HostAddr address_in(unsigned gpu, GpuAddr address) {
  return first_window + window_size * gpu + Bytes{address.value};
}
constexpr Count gpu_of(HostAddr address) { return (address - first_window) / window_size; }
constexpr GpuAddr local_address(HostAddr address) {
  return GpuAddr{address.offset_in(window_size).value};
}

/// In the `channel` of an ACQUIRE: 0 for the GPU's own, or else 1 more than a peer's number.
inline constexpr BitField acquired_gpu{15, 8};
inline constexpr BitField acquired_channel{7, 0};

} // namespace laegis::peer

#pragma once

#include "models/base/crypto/gcm.h"

/// A channel's ring in shared memory. Push n lies in slot n mod their number: the GPU's semaphore,
/// the driver's header, and then the commands. Both are sealed under the nonce of count n.
namespace laegis::push {

inline constexpr Count ring_slots = 32; // unless CHANNEL_SLOTS says otherwise
inline constexpr Count most_slots = 1024;
inline constexpr Bytes slot_size = 64_KiB;
inline constexpr Bytes ring_size = slot_size * ring_slots;

/// The GPU writes this when the push is complete. `push` is in clear and is the AAD.
struct Semaphore {
  Count push = 0;
  Count payload = 0; // the push's number again
  Tag tag{};
};

/// `size` is in clear and is the AAD of the commands.
struct Header {
  Bytes size;
  Tag tag{};
  std::uint64_t padding = 0;
};

inline constexpr Bytes header_offset{sizeof(Semaphore)};
inline constexpr Bytes commands_offset = header_offset + Bytes{sizeof(Header)};
inline constexpr Bytes max_size = slot_size - commands_offset;

constexpr Bytes size_of_slot(Count slots) { return {ring_size.value / slots}; }

constexpr HostAddr slot_of(HostAddr ring, Count push, Count slots = ring_slots) {
  return ring + size_of_slot(slots) * (push % slots);
}

} // namespace laegis::push

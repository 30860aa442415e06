#pragma once

#include "firmware/runtime/owned_memory.h"

#include <vector>

namespace laegis::uvm {

/// Shared memory for sealed pages: a slot for each message's ciphertext, and another for its
/// trailer.
class SealedArea {
public:
  SealedArea(OwnedMemory& memory, Count slots, Bytes slot_size = page_size)
      : slot_size_(slot_size), pages_(memory.allocate(slot_size * slots, Sharing::shared)),
        trailers_(memory.allocate(trailer_size * slots, Sharing::shared)) {}

  HostAddr page(Count slot) const { return pages_ + slot_size_ * slot; }
  HostAddr trailer(Count slot) const { return trailers_ + trailer_size * slot; }

  /// The messages lie in consecutive slots.
  void write_trailers(Hal& hal, Count slot, std::span<const PageMessage> messages) const {
    std::vector<Tag> trailers;
    trailers.reserve(messages.size());
    for (const PageMessage& message : messages) {
      trailers.push_back(message.trailer);
    }
    hal.write(trailer(slot), std::as_bytes(std::span{trailers}));
  }

  void read_trailers(Hal& hal, Count slot, std::span<PageMessage> messages) const {
    std::vector<Tag> trailers(messages.size());
    hal.read(trailer(slot), std::as_writable_bytes(std::span{trailers}));
    for (std::size_t i = 0; i < messages.size(); ++i) {
      messages[i].trailer = trailers[i];
    }
  }

private:
  static constexpr Bytes trailer_size{sizeof(Tag)};

  Bytes slot_size_;
  HostAddr pages_;
  HostAddr trailers_;
};

} // namespace laegis::uvm

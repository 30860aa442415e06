#pragma once

#include "firmware/uvm/core/copier.h"
#include "firmware/uvm/transfer/sealed_area.h"

namespace laegis::uvm {

inline const Param<Count> copy_buffers{
    driver_model,
    "runtime.copy.buffers",
    "8",
    {"1", "1024"},
    "Buffers of one chunk each, in shared memory, that such copies take in turn."};

/// Buffers for the chunks of copies. The CPU fills or empties one while the GPU works on others.
class BufferRing {
public:
  struct Buffer {
    SealedArea area;
    Fence last_use{};

    /// A chunk lies as far into its first page as it does in the application's memory.
    HostAddr place_of(const CopySegment& piece) const {
      return area.page(0) + piece.address.offset_in(page_size);
    }
  };

  explicit BufferRing(const Copier::Parts& parts)
      : memory_(parts.machine.hal), channels_(parts.channels),
        progress_(parts.machine.context.progress) {
    const Config& config = parts.machine.context.config;
    for (Count i = 0; i < config[copy_buffers]; ++i) {
      buffers_.push_back({SealedArea{memory_, config[copy_chunk] / page_size}});
    }
  }

  /// Waits until the oldest is free. The caller then sets its `last_use`.
  Buffer& take() {
    Buffer& buffer = buffers_[taken_++ % buffers_.size()];
    channels_.wait(buffer.last_use);
    ++progress_; // one call may take more pushes than the watchdog allows
    return buffer;
  }

private:
  OwnedMemory memory_;
  Channels& channels_;
  Count& progress_;
  std::vector<Buffer> buffers_;
  Count taken_ = 0;
};

} // namespace laegis::uvm

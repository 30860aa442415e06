#pragma once

#include "models/tlm/memory.h"

namespace laegis {

/// Clears all of HBM as a GPU passes from one tenant to the next.
class Scrubber : public Component {
public:
  Scrubber(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : Component(name, context), size_(hbm.size()) {
    memory_.bind(hbm.port());
  }

  /// Blocks the calling thread until it is done.
  void scrub() {
    const std::vector<std::byte> zeros(block_size.value);
    for (GpuAddr next; next < GpuAddr{} + size_; next += block_size) {
      catch_up_to(memory_.write(next.value, zeros, global_time(), {.content = Content::zeros}));
      ++context().progress;
    }
  }

private:
  Initiator memory_{"memory"};
  Bytes size_;
};

} // namespace laegis

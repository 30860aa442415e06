#pragma once

#include "models/gpu/sm/load_store_unit.h"
#include "models/gpu/sm/sm_array.h"

namespace laegis {

/// A kernel, from its launch until its last block retires.
struct LaunchedGrid {
  static constexpr Count warp_size = 32;

  Kernel kernel;
  Count dispatched = 0;
  Count finished = 0;
  Time started{}; // when its first block found room
  sc_core::sc_event ended{};

  Count warps_per_block() const { return divide_up(kernel.threads_per_block, warp_size); }
};

constexpr std::size_t host_cache_line = 64;

/// A thread block that has its place on an SM.
struct alignas(host_cache_line) ResidentBlock {
  LaunchedGrid* grid = nullptr;
  unsigned sm = 0;
  unsigned slot = 0;
  Count age = 0;
  Block block;
  BlockTask task;
  LoadStoreUnit::StalledAccesses missed;
  Time hits_done{};
  unsigned unanswered = 0; // steps whose requests an approximately timed memory still has
  bool awaits_answers = false;

  /// Brings the record into the host's caches.
  [[gnu::always_inline]] void prefetch() const {
    prefetch_lines(this, sizeof(ResidentBlock) / host_cache_line);
  }

  /// The same for what it points to, and its next step will read.
  [[gnu::always_inline]] void prefetch_step() {
    if (!missed.empty()) {
      prefetch_lines(missed.data(), 1);
    } else if (task.frame() != nullptr) {
      prefetch_lines(task.frame(), 4);
    }
    if (block.accesses().capacity() > 0) {
      prefetch_lines(block.accesses().data(), 3);
    }
  }

private:
  [[gnu::always_inline]] static void prefetch_lines(const void* first, std::size_t lines) {
    for (std::size_t line = 0; line < lines; ++line) {
      __builtin_prefetch(static_cast<const char*>(first) + line * host_cache_line);
    }
  }
};

} // namespace laegis

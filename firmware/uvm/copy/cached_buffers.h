#pragma once

#include "firmware/uvm/core/copier.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {

inline const Param<Bytes> copy_cache{
    driver_model,
    "runtime.copy.cache",
    "0B",
    {"0B", "64GiB"},
    "How much of what copies have enciphered stays in the CPU's caches, for the next copy of it."};
inline const FormerValue former_copy_cache{driver_model, "runtime.copy.cache", "0B"};

/// Which of the application's pages the CPU's caches still hold from an earlier copy. A block's
/// pages leave together, once a cacheful of others has been fetched since its last use.
class CachedBuffers {
public:
  explicit CachedBuffers(const Config& config) : capacity_(config[copy_cache]) {}

  /// The cipher is about to go over these pages. Returns whether it must fetch any.
  bool misses(VaBlock& block, PageRun pages) {
    if (fetched_ - block.fetched_at_last_use >= capacity_) {
      block.cached = {};
    }
    const PageMask absent = PageMask{pages} - block.cached;
    block.cached |= absent;
    fetched_ += page_size * absent.count();
    block.fetched_at_last_use = fetched_;
    return absent.any();
  }

private:
  Bytes capacity_;
  Bytes fetched_;
};

} // namespace laegis::uvm

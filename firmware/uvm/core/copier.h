#pragma once

#include "firmware/uvm/core/transfer.h"

namespace laegis::uvm {

/// A stretch of a copy that is contiguous in both memories.
struct CopySegment {
  VaBlock* block;   // on the host
  VirtAddr address; // in that block
  GpuAddr gpu;
  Bytes size;
  VirtAddr device; // what is mapped to `gpu`

  HostAddr host() const { return *block->frames + (address - block->base); }
  CopySegment part(Bytes offset, Bytes length) const {
    return {block, address + offset, gpu + offset, length, device + offset};
  }
  /// The pages of the block that it touches.
  PageRun pages() const {
    return {page_in_block(address), divide_up(address.offset_in(page_size) + size, page_size)};
  }
};
using Piece = CopySegment; // its name in 0.1

/// One call's worth of copying.
struct CopyJob {
  Direction direction;
  MemoryKind residence;            // of the host's side
  std::vector<CopySegment> pieces; // in order; none crosses a multiple of `runtime.copy.chunk`
  Fence after;                     // the GPU must not start before this is complete
};

/// How an explicit copy is protected on its way across the link. It runs on the application's
/// thread.
class Copier {
public:
  struct Parts {
    Machine machine;
    Lock& lock;
    VaSpace& space;
    Channels& channels;
    Transfer& transfer;
  };

  virtual ~Copier() = default;

  /// If not, `copy` is called only once `after` is complete, and returns only when done.
  virtual bool is_asynchronous(const CopyJob& job) const = 0;
  /// It must agree with `Transfer::shares_domain`.
  virtual bool shares_domain() const { return false; }
  /// Returns the push that completes the job.
  virtual Fence copy(const CopyJob& job) = 0;
  /// These pages of host memory have been written, or are about to be.
  virtual void host_changed(VaBlock& /*block*/, const PageMask& /*pages*/) {}
  virtual void host_freed(VaBlock& block) { host_changed(block, block.all()); }
  /// Follows a download's `copy`, and the calls of `host_changed` for what it wrote.
  virtual void downloaded(const CopyJob& /*job*/) {}
};

inline const Seam<Copier, const Copier::Parts&> copier_seam{
    driver_model, "runtime.copy", "bounce", "How an explicit copy is protected on the link."};

inline const Param<Time> secure_copy_call{
    driver_model,
    "runtime.copy.secure_call",
    "0ns",
    {"0ns", "1s"},
    "What CC mode adds to each copy call, besides its cipher and its doorbells."};

inline const Param<Bytes> copy_chunk{
    driver_model,
    "runtime.copy.chunk",
    "128KiB",
    {"4KiB", "2MiB"},
    "A copy that the CPU must touch goes in chunks of this size, each with a push of its own."};

} // namespace laegis::uvm

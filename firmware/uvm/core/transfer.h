#pragma once

#include "firmware/uvm/core/backlog.h"
#include "firmware/uvm/core/channels.h"
#include "firmware/uvm/core/va_space.h"
#include "models/base/util/errors.h"

namespace laegis::uvm {

/// A transfer's offer to seal pages before the GPU asks for them.
class Stager {
public:
  struct Tally {
    Count begun = 0;
    Count used = 0;
    Count unused = 0; // discarded, or still waiting
  };

  virtual ~Stager() = default;

  /// The pages of the block at `base` that may be sealed now.
  virtual PageMask candidates(VirtAddr base) const = 0;
  /// The first block at or after `from` that has any.
  virtual std::optional<VirtAddr> next_block(VirtAddr from) = 0;
  /// Free pages of the staging pool.
  virtual Count room() const = 0;
  /// What one message holds. Candidates and room come in whole units, and so must a run.
  virtual Bytes unit() const { return page_size; }

  /// Seals candidates, in one cipher call on the calling thread.
  virtual void stage(VirtAddr base, PageRun run) = 0;
  /// The same, but the cipher takes no time: a budget of profiled idle time has paid for it.
  virtual void stage_for_free(VirtAddr /*base*/, PageRun /*run*/) {
    throw InputError("driver.idle_time.model = profiled needs a transfer that overrides "
                     "Stager::stage_for_free");
  }
  virtual Tally tally() const = 0;
  /// Deciphering that helpers may take on.
  virtual DecryptBacklog& backlog() = 0;
};

/// How a page is protected on its way across the link. The block is held during each call, and
/// `push` is submitted to its channel right after.
class Transfer {
public:
  enum class Cause : std::uint8_t { demand, eviction };

  struct Parts {
    Machine machine;
    VaSpace& space;
    ControlCipher& cipher;
    Channels& channels;
  };

  virtual ~Transfer() = default;

  /// Host frames for a block that has none.
  virtual HostAddr allocate_frames(Hal& hal, const VaBlock& block) {
    return hal.allocate(page_size * block.pages, Sharing::td_private);
  }
  /// The block has a new chunk, and `push` is the first to use it.
  virtual void chunk_given(VaBlock& /*block*/, Push& /*push*/) {}

  /// The pages are in the block's chunk once the push is complete.
  virtual void to_gpu(VaBlock& block, const PageMask& pages, Push& push) = 0;
  /// The pages, which may be none, are in its frames once the push and its actions are complete.
  virtual void to_cpu(VaBlock& block, const PageMask& pages, Cause cause, Push& push) = 0;

  /// An eviction may leave pages `in_transit`. This returns when the block has none.
  virtual void settle(const VaBlock& /*block*/) {}

  /// The CPU's copy of these pages has arrived, is about to be written, or is gone.
  virtual void host_copy_changed(VaBlock& /*block*/, const PageMask& /*pages*/) {}

  /// Whether HBM holds pages as the CPU has enciphered them.
  virtual bool shares_domain() const { return false; }

  /// Whether the GPU's own accesses may reach the frames of the application's pages.
  virtual bool allows_remote_mapping() const { return false; }

  /// What one message holds. Migrations are widened to whole units.
  virtual Bytes unit() const { return page_size; }

  /// Null if pages must be sealed in the order in which they are sent.
  virtual Stager* stager() { return nullptr; }
};

inline const Seam<Transfer, const Transfer::Parts&> transfer_seam{
    driver_model, "driver.transfer", "counter-iv", "How a page is protected on the link."};

/// The operands that name a run of a block's pages, which lie at `host`.
inline cmd::Copy page_copy(const VaBlock& block, PageRun run, HostAddr host) {
  return {host, block.chunk->page(run.first), block.base.page(run.first), page_size * run.count};
}

} // namespace laegis::uvm

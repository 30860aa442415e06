#pragma once

#include "firmware/uvm/core/batching.h"

namespace laegis::uvm {

/// Says when stalled accesses try again. Whatever it says, the driver replays before it sleeps
/// unless nothing has happened since the last replay.
class ReplayPolicy {
public:
  /// The driver waits for either kind of replay. `driver.batching` says what a flush discards.
  enum class Action : std::uint8_t { none, replay, flush_and_replay };

  struct Batch {
    Count entries; // as the GMMU raised them
    Count duplicates;
    Count pages;     // that became resident
    Count left_over; // entries that wait for the next batch
  };

  virtual ~ReplayPolicy() = default;

  /// Whether a replay is to follow this block's pages at once. The driver does not wait for it.
  virtual bool after_block(const BlockFaults& /*faults*/) { return false; }
  virtual Action after_batch(const Batch& batch) = 0;
};

inline const Seam<ReplayPolicy, Context&> replay_seam{driver_model, "driver.replay", "batch-flush",
                                                      "When the driver replays and flushes."};

} // namespace laegis::uvm

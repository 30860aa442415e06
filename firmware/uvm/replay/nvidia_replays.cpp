#include "firmware/uvm/core/replay.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const FormerValue former_replay{driver_model, "driver.replay.model", "batch-flush"};

/// The four values of `uvm_perf_fault_replay_policy` in NVIDIA's driver.
template <bool each_block, ReplayPolicy::Action each_batch>
class FixedReplays : public ReplayPolicy {
public:
  explicit FixedReplays(Context& /*context*/) {}

  bool after_block(const BlockFaults& /*faults*/) override { return each_block; }
  Action after_batch(const Batch& /*batch*/) override { return each_batch; }
};

using Action = ReplayPolicy::Action;

const Registered block_replays_registered = replay_seam.add<FixedReplays<true, Action::none>>(
    replay_seam.model("block"), "After each block of a batch, with no flush.");
const Registered batch_replays_registered = replay_seam.add<FixedReplays<false, Action::replay>>(
    replay_seam.model("batch"), "After each batch, with no flush.");
const Registered flushed_replays_registered =
    replay_seam.add<FixedReplays<false, Action::flush_and_replay>>(
        replay_seam.model("batch-flush"),
        "NVIDIA's default: a flush and a replay after each batch.");
const Registered single_replay_registered = replay_seam.add<FixedReplays<false, Action::none>>(
    replay_seam.model("once"), "Only before the service thread sleeps, with no flush.");

} // namespace
} // namespace laegis::uvm

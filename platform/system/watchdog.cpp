#include "platform/system/watchdog.h"

namespace laegis {
namespace {

const Param<Time> timeout{every_model,
                          "watchdog",
                          "10s",
                          {"1ms", "1000s"},
                          "Simulated time without progress, a push or a relay, after which a run "
                          "has stalled. One step counts for at most a thousandth of it, or 2 ms."};

} // namespace

Watchdog::Watchdog(Context& context, Count gpus)
    : context_(context), timeout_(context.config[timeout]), gpus_(gpus) {}

std::optional<std::string> Watchdog::check(Time now) {
  const Breakdown::Totals& spent = context_.breakdown.settle(now);
  const Time kernel_time = spent[static_cast<std::size_t>(Activity::kernel)];
  const Time relay_time = spent[static_cast<std::size_t>(Activity::relay)];
  const Count pushes = context_.stats.total_of_instances("gpu.pushes");
  const bool computed = std::exchange(kernel_time_, kernel_time) != kernel_time;
  const bool relayed = std::exchange(relay_time_, relay_time) != relay_time;
  const bool pushed = std::exchange(pushes_, pushes) != pushes;
  const bool progressed = std::exchange(progress_, context_.progress) != context_.progress;
  if (computed || progressed) {
    pushes_at_progress_ = pushes;
  }
  if (computed || progressed || pushed || relayed) {
    quiet_since_ = now;
    quiet_ = {};
  } else {
    // One long step is slow work, and it ends. A stall is made of many.
    quiet_ += std::min(now - last_check_, std::max<Time>(2ms, timeout_ / 1000));
  }
  last_check_ = now;

  // One prefetch, or one batch, may rightly evict and migrate every block.
  const Count blocks =
      Bytes{context_.stats.total_of_instances("runtime.allocated_bytes")} / block_size;
  if (const Count idle_pushes = pushes - pushes_at_progress_;
      idle_pushes > 10'000 * gpus_ + 8 * blocks) {
    return "the driver has sent " + std::to_string(idle_pushes) +
           " pushes since an access last completed";
  }
  if (quiet_ > timeout_) {
    return "nothing has completed for " + to_text(timeout_) +
           ", the limit that the key watchdog sets";
  }
  return std::nullopt;
}

} // namespace laegis

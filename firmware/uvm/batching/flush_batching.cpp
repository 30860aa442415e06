#include "firmware/uvm/core/batching.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {
namespace {

const Model flush_model = batching_seam.model("flush");
const FormerValue former_batching{driver_model, "driver.batching.model", "flush"};
const Param<Count> flush_percent{
    flush_model,
    "driver.batching.flush_percent",
    "50",
    {"0", "100"},
    "Above this share of duplicates, the flush takes in all faults raised so far; 0 is always."};
const FormerValue former_flush_percent{flush_model, flush_percent.key(), "50"};

class FlushBatching : public Batching {
public:
  explicit FlushBatching(const Parts& parts)
      : queue_(parts.queue), flush_percent_(parts.config[flush_percent]) {}

  std::vector<FaultEntry> take(Count most) override { return queue_.fetch(most); }
  std::vector<FaultEntry> peek(Count most) override { return queue_.peek(most); }
  Count left_over() const override { return queue_.left_over(); }

  void finish(RawCount batch) override {
    queue_.flush(flush_percent_ == 0 || 100 * batch.duplicates > flush_percent_ * batch.entries);
  }

private:
  FaultQueue& queue_;
  Count flush_percent_;
};

const Registered flush_batching_registered = batching_seam.add<FlushBatching>(
    flush_model, "NVIDIA's: they are flushed, and fault again after the replay.");

} // namespace
} // namespace laegis::uvm

#include "models/cpu/encryption/counters/hotness_tracker.h"

namespace laegis::counters {
namespace {

/// An entry counts in five bits.
constexpr Count most_accesses = 31;
/// At one, every access would make its page hot.
constexpr Count least_threshold = 2;

const Param<Count> entries{
    aiore, "cpu.memory_encryption.tracker.entries", "64", {"1", "65536"}, "Pages that it follows."};
const Param<Count> ways{
    aiore, "cpu.memory_encryption.tracker.ways", "8", {"1", "256"}, "Pages in a set."};
const Param<Count> hot{aiore,
                       "cpu.memory_encryption.tracker.hot",
                       "16",
                       {"2", "31"},
                       "Misses and write-backs that make a page hot, at first."};
const Param<Count> cold{
    aiore,
    "cpu.memory_encryption.tracker.cold",
    "8",
    {"0", "31"},
    "A page that leaves with fewer is cold. The hot threshold does not fall below it."};
const Param<Count> hit_rate{aiore,
                            "cpu.memory_encryption.tracker.hit_percent",
                            "95",
                            {"0", "100"},
                            "The counter cache's hit rate that the hot threshold steers for."};
const Param<Count> period{aiore,
                          "cpu.memory_encryption.tracker.period",
                          "4096",
                          {"0", "1000000000"},
                          "Misses and write-backs for each step of that threshold; 0 fixes it."};

} // namespace

HotnessTracker::HotnessTracker(Context& context)
    : accesses_(shape_of(context.config, context.config[entries], entries.key(), ways)),
      cold_(context.config[cold]), target_percent_(context.config[hit_rate]),
      period_(context.config[period]), hot_(context.config[hot]) {
  if (cold_ > hot_) {
    context.config.refuse(cold.key(), "must not be above " + std::string{hot.key()});
  }
  context.stats.gauge("cpu.memory_encryption.hot_threshold", [this] { return hot_; });
}

HotnessTracker::Classification HotnessTracker::count(HostAddr page, Count lines) {
  const auto [accesses, hit, evicted] = accesses_.use(Bytes{page.value} / page_size);
  in_period_ += lines;
  accesses = std::min(accesses + lines, most_accesses);
  const bool left_cold = evicted && evicted->entry < cold_;
  return {accesses >= hot_,
          left_cold ? std::optional{HostAddr{}.page(evicted->key)} : std::nullopt};
}

void HotnessTracker::adapt(Count hits, Count misses) {
  if (period_ == 0 || in_period_ < period_) {
    return;
  }
  in_period_ = 0;
  const Count new_hits = hits - std::exchange(hits_seen_, hits);
  const Count look_ups = new_hits + misses - std::exchange(misses_seen_, misses);
  if (look_ups > 0) {
    hot_ = std::clamp(100 * new_hits >= target_percent_ * look_ups ? hot_ - 1 : hot_ + 1,
                      std::max(cold_, least_threshold), most_accesses);
  }
}

} // namespace laegis::counters

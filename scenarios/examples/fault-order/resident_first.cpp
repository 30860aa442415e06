#include "firmware/uvm/core/batching.h"

namespace laegis::uvm {
namespace {

const Model resident_first = ordering_seam.model("resident-first");
const Param<Count> newcomers{resident_first,
                             "driver.ordering.newcomers",
                             "2",
                             {"1", "65536"},
                             "The most blocks of a batch that may need a new chunk of HBM."};

/// On a full GPU, a batch's later blocks evict its earlier ones before any kernel has used them.
/// So serve the blocks that have a chunk, and of the others only the few that are wanted most.
class ResidentFirst : public FaultOrdering {
public:
  explicit ResidentFirst(Context& context)
      : newcomers_(context.config[newcomers]),
        deferred_(context.stats.counter("driver.ordering.deferred")) {}

  void order(std::vector<BlockFaults>& batch) override {
    const auto has_chunk = [](const BlockFaults& each) { return each.block->chunk.has_value(); };
    std::ranges::stable_sort(batch, std::greater{}, [&](const BlockFaults& each) {
      return std::pair{has_chunk(each), each.entries};
    });
    const Count kept = static_cast<Count>(std::ranges::count_if(batch, has_chunk)) + newcomers_;
    for (; batch.size() > kept; batch.pop_back()) {
      ++deferred_; // it faults again after the replay
    }
  }

private:
  Count newcomers_;
  Count& deferred_;
};

const Registered registered = ordering_seam.add<ResidentFirst>(
    resident_first, "Blocks that have a chunk, and then a few of the others, most faults first.");

} // namespace
} // namespace laegis::uvm

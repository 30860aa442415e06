#include "firmware/uvm/core/batching.h"

#include <deque>

namespace laegis::uvm {
namespace {

class CoalescedBatching : public Batching {
public:
  explicit CoalescedBatching(const Parts& parts) : queue_(parts.queue), space_(parts.space) {}

  std::vector<FaultEntry> take(Count most) override {
    drain_ring();
    std::vector<FaultEntry> batch = peek(most);
    for (const FaultEntry& entry : batch) {
      entries_.erase(entry.page);
      order_.pop_front();
    }
    return batch;
  }

  std::vector<FaultEntry> peek(Count most) override {
    std::vector<FaultEntry> first(std::min(most, left_over()));
    for (std::size_t i = 0; i < first.size(); ++i) {
      first[i] = entries_.at(order_[i]);
    }
    return first;
  }

  Count left_over() const override { return order_.size(); }

  // Only here may an entry go unserviced, because the replay wakes whoever raised it.
  void finish(RawCount /*batch*/) override {
    drain_ring();
    std::erase_if(entries_, [this](const auto& each) { return is_answered(each.second); });
    std::erase_if(order_, [this](VirtAddr page) { return !entries_.contains(page); });
  }

private:
  void drain_ring() {
    for (const FaultEntry& entry : queue_.fetch(std::numeric_limits<Count>::max())) {
      const auto [queued, is_new] = entries_.emplace(entry.page, entry);
      queued->second.access = std::max(queued->second.access, entry.access);
      if (is_new) {
        order_.push_back(entry.page);
      }
    }
  }

  /// An address without a block faults again, and a batch then cancels it.
  bool is_answered(const FaultEntry& entry) const {
    const VaBlock* block = space_.find(entry.page);
    const Count page = page_in_block(entry.page);
    return block == nullptr || block->remote.test(page) ||
           (block->on_gpu.test(page) &&
            (entry.access == AccessType::read || !block->on_cpu.test(page)));
  }

  FaultQueue& queue_;
  VaSpace& space_;
  std::deque<VirtAddr> order_;
  std::map<VirtAddr, FaultEntry> entries_;
};

const Registered coalesced_batching_registered = batching_seam.add<CoalescedBatching>(
    batching_seam.model("coalesced-queue"),
    "The paper's simulator's: they keep their places in a queue that has each page once.");

} // namespace
} // namespace laegis::uvm

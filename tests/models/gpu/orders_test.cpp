// The two structures that keep an order for the SMs, each beside the plainest way to keep it.
#include "models/gpu/mmu/tlb.h"
#include "models/gpu/sm/event_queue.h"
#include "tests/support/catch.h"
#include "tests/support/dice.h"

#include <list>
#include <set>

namespace laegis::test {
namespace {

TEST_CASE("A TLB holds what a list in order of use would") {
  const Count capacity = GENERATE(1U, 2U, 32U);
  Dice dice{capacity};
  Tlb tlb{capacity};
  std::list<Translation::Mapping> list; // the newest first
  Count differences = 0;
  Count hits = 0;
  for (Count step = 0; step < 20'000; ++step) {
    // Blocks that lie 128 MiB apart share their summary.
    const VirtAddr address =
        VirtAddr{} + 128_MiB * dice.below(2) + Bytes{dice.below((3_MiB).value)};
    const Bytes size = dice.pick({4_KiB, 4_KiB, 4_KiB, 64_KiB, 64_KiB, 2_MiB});
    if (const Count roll = dice.below(20); roll == 0) {
      tlb.invalidate(address, size);
      list.remove_if([&](const Translation::Mapping& each) {
        return each.base < address + size && address < each.base + each.size;
      });
    } else if (roll < 8) {
      list.push_front({address.align_down(size), size, GpuAddr{step}});
      list.resize(std::min<std::size_t>(list.size(), capacity));
      tlb.insert({list.front(), true});
    } else {
      const auto wanted = std::ranges::find_if(
          list, [&](const Translation::Mapping& each) { return each.covers(address); });
      const Tlb::Entry* found = tlb.find(address);
      if (wanted == list.end() || found == nullptr) {
        differences += (wanted == list.end()) != (found == nullptr) ? 1U : 0U;
        continue;
      }
      ++hits;
      differences += found->mapping.frame != wanted->frame ? 1U : 0U;
      list.splice(list.begin(), list, wanted);
    }
  }
  CHECK(differences == 0);
  CHECK(hits > 100);
}

TEST_CASE("The SMs' queue gives the earliest event, and of those the oldest block's") {
  Dice dice{1};
  EventQueue queue;
  std::set<std::tuple<Time, Count, Count>> sorted;
  std::vector<Count> free_slots;
  Count slots = 0;
  Count differences = 0;
  for (Count age = 1; age < 20'000; ++age) {
    if (sorted.empty() || dice.below(100) < 52) {
      if (free_slots.empty()) {
        free_slots.push_back(slots++);
      }
      const Time at{dice.below(8)};
      queue.push({at, free_slots.back()}, age);
      sorted.emplace(at, age, free_slots.back());
      free_slots.pop_back();
      continue;
    }
    const auto [at, oldest, slot] = sorted.extract(sorted.begin()).value();
    const EventQueue::Event next = queue.next().value();
    differences += next.at != at || next.slot != slot ? 1U : 0U;
    queue.pop(next);
    free_slots.push_back(slot);
  }
  CHECK(differences == 0);
  CHECK(slots > 100);
  CHECK_FALSE(EventQueue{}.next());
}

} // namespace
} // namespace laegis::test

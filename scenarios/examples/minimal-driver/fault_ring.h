#pragma once

#include "message_stream.h"
#include "models/abi/fault_entry.h"

#include <set>

namespace minimal {

/// Where the GPU reports the pages that its kernels are stalled on.
class FaultRing {
public:
  explicit FaultRing(Machine machine)
      : hal_(machine.hal), slots_(hal_.read(reg::fault_ring_size)),
        ring_(memory_.allocate(round_up(fault_slot_size * slots_, page_size), Sharing::shared)),
        entries_(machine, {Purpose::fault, Direction::d2h}) {
    hal_.write(reg::fault_ring, ring_.value);
  }

  void wait() {
    const Count seen = hal_.interrupts(fault_vector);
    hal_.write(reg::fault_arm, 1);
    hal_.wait_for_interrupt(fault_vector, seen, WaitMode::sleep, "a GPU fault");
  }

  /// Empties the ring and ends an overflow. The caller's replay brings back the dropped faults.
  std::set<VirtAddr> take_pages() {
    std::set<VirtAddr> pages;
    const Count put = reg::fault_index.get(hal_.read(reg::fault_put));
    while (next_slot() != put) {
      FaultSlot slot;
      hal_.read(ring_ + fault_slot_size * next_slot(), writable_bytes_of(slot));
      entries_.open_next(bytes_of(slot.valid), writable_bytes_of(slot.entry), slot.tag);
      pages.insert(FaultEntry::unpack(slot.entry).page);
    }
    hal_.write(reg::fault_get, put | reg::fault_overflow.put(1));
    return pages;
  }

private:
  Count next_slot() const { return entries_.count() % slots_; }

  Hal& hal_;
  OwnedMemory memory_{hal_};
  Count slots_;
  HostAddr ring_;
  MessageStream entries_;
};

} // namespace minimal

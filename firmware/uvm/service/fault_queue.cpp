#include "firmware/uvm/service/fault_queue.h"

namespace laegis::uvm {

FaultQueue::FaultQueue(Hal& hal, ControlCipher& cipher)
    : hal_(hal), cipher_(cipher), slots_(hal.read(reg::fault_ring_size)),
      ring_(hal.allocate(fault_slot_size * slots_, Sharing::shared)) {
  hal.write(reg::fault_ring, ring_.value);
}

void FaultQueue::wait_for_faults() {
  const Count seen = hal_.interrupts(fault_vector);
  hal_.write(reg::fault_arm, 1);
  hal_.wait_for_interrupt(fault_vector, seen, WaitMode::sleep, "a fault interrupt");
}

std::vector<FaultEntry> FaultQueue::fetch(Count most) {
  if (left_over() == 0) {
    read_put();
  }
  std::vector<FaultEntry> entries = peek(most);
  get_ += entries.size();
  write_get();
  return entries;
}

std::vector<FaultEntry> FaultQueue::peek(Count most) {
  const Count end = get_ + std::min(most, left_over());
  std::vector<FaultEntry> entries;
  entries.reserve(end - get_);
  for (Count number = get_; number < end;) {
    std::vector<FaultSlot> slots(std::min(end - number, slots_ - number % slots_));
    hal_.read(ring_ + fault_slot_size * (number % slots_),
              std::as_writable_bytes(std::span{slots}));
    for (FaultSlot& slot : slots) {
      cipher_.open({Purpose::fault, Direction::d2h}, ++number, bytes_of(slot.valid),
                   writable_bytes_of(slot.entry), slot.tag);
      entries.push_back(FaultEntry::unpack(slot.entry));
    }
  }
  return entries;
}

void FaultQueue::flush(bool all) {
  if (all) {
    read_put();
  }
  get_ = put_;
  write_get();
}

void FaultQueue::read_put() {
  const Count index = reg::fault_index.get(hal_.read(reg::fault_put));
  put_ = get_ + (index + slots_ - get_ % slots_) % slots_;
}

void FaultQueue::write_get() {
  hal_.write(reg::fault_get, reg::fault_index.put(get_ % slots_) | reg::fault_overflow.put(1));
}

} // namespace laegis::uvm

#include "firmware/uvm/core/fault_queue.h"

#include "models/abi/fault_message.h"

namespace laegis::uvm {

FaultQueue::FaultQueue(Hal& hal, ControlCipher& cipher)
    : hal_(hal), cipher_(cipher), slots_(hal.read(reg::fault_ring_size)),
      ring_(memory_.allocate(fault_slot_size * slots_, Sharing::shared)) {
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
  opened_.erase(opened_.begin(), opened_.begin() + std::ssize(entries));
  write_get();
  return entries;
}

std::vector<FaultEntry> FaultQueue::peek(Count most) {
  open_messages(most);
  const auto first = std::span{opened_}.first(std::min<Count>(most, opened_.size()));
  return {first.begin(), first.end()};
}

void FaultQueue::flush(bool all) {
  if (all && relayed_) {
    const Count seen = hal_.interrupts(fault_vector);
    hal_.write(reg::fault_flush, 1);
    const Time asked = hal_.now();
    hal_.wait_for_interrupt(fault_vector, seen, WaitMode::spin, "the GSP to flush its faults");
    flush_wait_ += hal_.now() - asked;
  }
  if (all) {
    read_put();
  }
  opened_.clear();
  read_ = put_;
  write_get();
}

void FaultQueue::open_messages(Count entries_wanted) {
  while (opened_.size() < entries_wanted && read_ < put_) {
    const Count before = read_;
    std::vector<FaultSlot> slots;
    read_slots(std::min(entries_wanted - opened_.size(), put_ - read_), slots);
    for (Count first = 0, length = 0; first < slots.size(); first += length) {
      length = FaultMessage::length(slots[first], put_ - before - first);
      if (first + length > slots.size()) {
        read_slots(first + length - slots.size(), slots);
      }
      const FaultMessage message{std::span{slots}.subspan(first, length)};
      cipher_.open({Purpose::fault, Direction::d2h}, before + first + 1, message.aad(),
                   message.body(), message.tag());
      message.decode(opened_);
    }
  }
}

void FaultQueue::read_slots(Count count, std::vector<FaultSlot>& into) {
  into.resize(into.size() + count);
  for (auto rest = std::span{into}.last(count); !rest.empty();) {
    const auto part = rest.first(std::min<Count>(rest.size(), slots_ - read_ % slots_));
    hal_.read(ring_ + fault_slot_size * (read_ % slots_), std::as_writable_bytes(part));
    read_ += part.size();
    rest = rest.subspan(part.size());
  }
}

void FaultQueue::read_put() {
  const std::uint64_t value = hal_.read(reg::fault_put);
  relayed_ = reg::fault_relayed.get(value) != 0;
  put_ = read_ + (reg::fault_index.get(value) + slots_ - read_ % slots_) % slots_;
}

void FaultQueue::write_get() {
  hal_.write(reg::fault_get, reg::fault_index.put(read_ % slots_) | reg::fault_overflow.put(1));
}

} // namespace laegis::uvm

#include "models/gpu/mmu/host_fault_ring.h"

#include "models/abi/fault_message.h"
#include "models/abi/fault_names.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/tlm/at/overlap.h"

#include <fmt/format.h>

namespace laegis {

HostFaultRing::HostFaultRing(FaultBuffer& owner, Context& context, Count slots, bool relayed)
    : owner_(owner), probes_(context.probes), aes_(owner.name(), context),
      sealed_(context.config[gpu_confidential]), relayed_(relayed), size_(slots),
      recorded_(context.stats.counter("gpu.fault_buffer.faults")),
      dropped_(context.stats.counter("gpu.fault_buffer.dropped")) {
  RegisterFile& registers = owner.registers;
  registers.add(
      reg::fault_ring, [this] { return base_.value_or(HostAddr{}).value; },
      [this](std::uint64_t value) { base_ = HostAddr{value}; });
  registers.add_constant(reg::fault_ring_size, size_);
  registers.add(reg::fault_put, [this] {
    return reg::fault_index.put(put_) | reg::fault_relayed.put(relayed_) |
           reg::fault_overflow.put(overflow_);
  });
  registers.add(
      reg::fault_get, [this] { return get_; }, [this](std::uint64_t value) { write_get(value); });
  registers.add(reg::fault_arm, {}, [this](std::uint64_t value) {
    armed_ = value != 0;
    interrupt_if_due(global_time());
  });
  context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
    if (get_ != put_) {
      waits.push_back(std::to_string(pending()) +
                      " fault entries wait for the driver to read them");
    }
  });
}

Time HostFaultRing::record(const FaultEntry& fault, Time at) {
  overflow_ = overflow_ || room() == 0;
  note(fault, overflow_, at);
  if (overflow_) {
    report_depth(at);
    return at;
  }
  FaultSlot slot = FaultMessage::slot_of(fault);
  write({&slot, 1}, at);
  publish(at);
  return at;
}

void HostFaultRing::note(const FaultEntry& fault, bool dropped, Time at) {
  if (!base_) {
    device_error(owner_.name(), "a fault was raised before FAULT_RING was set", fault.page.value);
  }
  ++(dropped ? dropped_ : recorded_);
  if (probes_.log.has_listeners()) {
    const std::string place = relayed_ ? "protected" : fmt::format("slot={}", written_);
    probes_.log({at, "gpu.faults", LogLevel::trace,
                 fmt::format("fault page={:#x} access={} type={} sm={} {}", fault.page.value,
                             name_of(fault.access), name_of(fault.type), fault.client,
                             dropped ? "dropped" : place)});
  }
}

void HostFaultRing::write(std::span<FaultSlot> slots, Time at) {
  if (sealed_) {
    if (key_ == nullptr) {
      key_ = &owner_.keys.current(Purpose::fault, Direction::d2h);
    }
    const FaultMessage message{slots};
    message.tag() = aes_.seal(*key_, {key_->nonce(slots_ever_ + 1), message.aad()}, message.body(),
                              message.body(), at);
  }
  slots_ever_ += slots.size();
  const Overlap posted;
  // What wraps around the ring's end is not the start of a message.
  for (DmaKind kind = DmaKind::fault; !slots.empty(); kind = DmaKind::other) {
    const auto part = slots.first(std::min<Count>(slots.size(), size_ - written_));
    owner_.host.write((base_.value_or(HostAddr{}) + fault_slot_size * written_).value,
                      std::as_bytes(part), at, {.cargo = kind});
    written_ = wrapped(written_ + part.size());
    slots = slots.subspan(part.size());
  }
}

void HostFaultRing::publish(Time at) {
  put_ = written_;
  report_depth(at);
  interrupt_if_due(at);
}

void HostFaultRing::write_get(std::uint64_t value) {
  if (reg::fault_index.get(value) >= size_) {
    device_error(owner_.name(), "FAULT_GET is past the end of the ring");
  }
  get_ = reg::fault_index.get(value);
  overflow_ = overflow_ && reg::fault_overflow.get(value) == 0;
  report_depth(global_time());
}

void HostFaultRing::report_depth(Time at) const {
  if (probes_.depth.has_listeners()) {
    probes_.depth({at, "gpu.fault_buffer.entries", pending()});
    probes_.depth({at, "gpu.fault_buffer.overflow", overflow_ ? 1U : 0U});
  }
}

void HostFaultRing::interrupt_if_due(Time at) {
  if (armed_ && get_ != put_) {
    armed_ = false;
    send_interrupt(owner_.host, fault_vector, at);
  }
}

} // namespace laegis

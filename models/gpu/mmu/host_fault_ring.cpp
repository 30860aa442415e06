#include "models/gpu/mmu/host_fault_ring.h"

#include "models/abi/fault_message.h"
#include "models/abi/fault_names.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/tlm/at/overlap.h"

#include <fmt/format.h>

namespace laegis {

HostFaultRing::HostFaultRing(FaultBuffer& owner, Context& context, Count slots, bool relayed,
                             Count burst)
    : owner_(owner), probes_(context.probes), aes_(owner.name(), context),
      sealed_(context.config[gpu_confidential]), relayed_(relayed), size_(slots),
      recorded_(context.stats.counter("gpu.fault_buffer.faults")),
      dropped_(context.stats.counter("gpu.fault_buffer.dropped")), burst_(burst) {
  if (burst_ > 1) {
    owner.start_thread("bursts", [this] {
      for (;;) {
        sc_core::wait(has_gathered_);
        post_gathered();
      }
    });
  }
  RegisterFile& registers = owner.registers;
  registers.add(
      reg::fault_ring, [this] { return base_.value_or(HostAddr{}).value; },
      [this](std::uint64_t value) { base_ = HostAddr{value}; });
  registers.add_constant(reg::fault_ring_size, size_);
  registers.add(reg::fault_put, [this] {
    post_gathered();
    return reg::fault_index.put(put_) | reg::fault_relayed.put(relayed_) |
           reg::fault_overflow.put(overflow_);
  });
  registers.add(
      reg::fault_get, [this] { return get_; }, [this](std::uint64_t value) { write_get(value); });
  registers.add(reg::fault_arm, {}, [this](std::uint64_t value) {
    post_gathered();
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
    post_gathered();
    report_depth(at);
    return at;
  }
  const Time now = global_time();
  const Time leaves = std::max(at, now);
  gathered_.first_leaves = gathered_.slots.empty() ? leaves : gathered_.first_leaves;
  gathered_.delays.push_back(leaves - gathered_.first_leaves);
  seal({&gathered_.slots.emplace_back(FaultMessage::slot_of(fault)), 1}, at);
  written_ = wrapped(written_ + 1);
  // A lone fault would pay two thread switches for nothing.
  const bool is_first = std::exchange(last_recorded_, now) != now;
  const Count size = gathered_.slots.size();
  if (is_first || armed_ || size >= burst_ || (size > 1 && leaves < posted_by_)) {
    post_gathered();
  } else if (size == 1) {
    post_by(leaves);
  }
  return at;
}

// Also before any other process is due, so that none can tell.
void HostFaultRing::post_by(Time latest) {
  const Time now = global_time();
  const Time wait = std::min(latest - now, time_to_pending_activity() - Time{1});
  if (wait < Time{}) {
    post_gathered();
    return;
  }
  posted_by_ = now + wait;
  has_gathered_.notify(to_sc(wait));
}

// While a memory waits, more may be gathered, and whoever is posting sends those too.
void HostFaultRing::post_gathered() {
  while (posting_.slots.empty() && !gathered_.slots.empty()) {
    std::swap(posting_, gathered_);
    const Time at = posting_.first_leaves;
    send(put_, posting_.slots, posting_.delays, at);
    for (const Time delay : posting_.delays) {
      put_ = wrapped(put_ + 1);
      report_depth(at + delay);
    }
    posting_.slots.clear();
    posting_.delays.clear();
    interrupt_if_due(at);
  }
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
  seal(slots, at);
  send(written_, slots, {}, at);
  written_ = wrapped(written_ + slots.size());
}

inline void HostFaultRing::seal(std::span<FaultSlot> slots, Time at) {
  if (sealed_) {
    if (key_ == nullptr) {
      key_ = &owner_.keys.current(Purpose::fault, Direction::d2h);
    }
    const FaultMessage message{slots};
    message.tag() = aes_.seal(*key_, {key_->nonce(slots_ever_ + 1), message.aad()}, message.body(),
                              message.body(), at);
  }
  slots_ever_ += slots.size();
}

void HostFaultRing::send(Count index, std::span<const FaultSlot> slots,
                         std::span<const Time> delays, Time at) {
  const Overlap posted;
  const bool is_burst = delays.size() > 1;
  for (Count sent = 0; sent < slots.size(); index = 0) {
    const Count count = std::min<Count>(slots.size() - sent, size_ - index);
    const Burst burst{fault_slot_size, is_burst ? delays.subspan(sent, count) : delays};
    // What wraps around the ring's end is the start of a message only in a burst.
    owner_.host.write((base_.value_or(HostAddr{}) + fault_slot_size * index).value,
                      std::as_bytes(slots.subspan(sent, count)), at,
                      {.cargo = sent == 0 || is_burst ? DmaKind::fault : DmaKind::other,
                       .burst = is_burst ? &burst : nullptr});
    sent += count;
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

#include "models/gpu/mmu/host_fault_ring.h"

#include "models/abi/fault_message.h"
#include "models/abi/fault_names.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/tlm/at/overlap.h"

#include <fmt/format.h>

namespace laegis {
namespace {

/// A burst is booked late by no more than this, which is about an entry's flight time.
constexpr Time longest_gathering = 500ns;

} // namespace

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
  gathered_at_ = gathered_.empty() ? at : gathered_at_;
  seal({&gathered_.emplace_back(FaultMessage::slot_of(fault)), 1}, at);
  written_ = wrapped(written_ + 1);
  // A lone fault would pay two thread switches for nothing.
  const bool is_first = std::exchange(last_recorded_, global_time()) != global_time();
  if (is_first || armed_ || gathered_.size() >= burst_) {
    post_gathered();
  } else if (gathered_.size() == 1) {
    post_before_others_run();
  }
  return at;
}

void HostFaultRing::post_before_others_run() {
  if (const Time alone = time_to_pending_activity(); alone > Time{}) {
    has_gathered_.notify(to_sc(std::min(alone - Time{1}, longest_gathering)));
  } else {
    post_gathered();
  }
}

// While a memory waits, more may be gathered, and whoever is posting sends those too.
void HostFaultRing::post_gathered() {
  while (posting_.empty() && !gathered_.empty()) {
    posting_.swap(gathered_);
    const Time at = gathered_at_;
    send(put_, posting_, posting_.size() > 1 ? fault_slot_size : 0_B, at);
    put_ = wrapped(put_ + posting_.size());
    posting_.clear();
    report_depth(at);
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

void HostFaultRing::send(Count index, std::span<const FaultSlot> slots, Bytes piece, Time at) {
  const Overlap posted;
  for (DmaKind kind = DmaKind::fault; !slots.empty(); index = 0) {
    const auto part = slots.first(std::min<Count>(slots.size(), size_ - index));
    owner_.host.write((base_.value_or(HostAddr{}) + fault_slot_size * index).value,
                      std::as_bytes(part), at, {.cargo = kind, .piece = piece});
    slots = slots.subspan(part.size());
    // What wraps around the ring's end is the start of a message only in a burst.
    kind = piece > 0_B ? kind : DmaKind::other;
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

#include "models/abi/fault_names.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/gpu/mmu/fault_buffer.h"
#include "models/sim/aes_unit.h"

#include <fmt/format.h>

namespace laegis {
namespace {

const Model ring = fault_buffer_seam.model("ring");
const Param<Count> entries{ring,
                           "gpu.fault_buffer.entries",
                           "4096",
                           {"2", "1048576"},
                           "Slots of the ring. One always stays empty."};

class FaultRing : public FaultBuffer {
public:
  FaultRing(const sc_core::sc_module_name& name, Context& context)
      : FaultBuffer(name, context), aes_(this->name(), context),
        sealed_(context.config[gpu_confidential]), size_(context.config[entries]),
        written_(context.stats.counter("gpu.fault_buffer.faults")),
        dropped_(context.stats.counter("gpu.fault_buffer.dropped")) {
    registers.add(
        reg::fault_ring, [this] { return base_.value_or(HostAddr{}).value; },
        [this](std::uint64_t value) { base_ = HostAddr{value}; });
    registers.add_constant(reg::fault_ring_size, size_);
    registers.add(reg::fault_put, [this] {
      return reg::fault_index.put(put_) | reg::fault_overflow.put(overflow_);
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

private:
  Time record(const FaultEntry& fault, Time at) override {
    if (!base_) {
      device_error(name(), "a fault was raised before FAULT_RING was set", fault.page.value);
    }
    const Count next = put_ + 1 == size_ ? 0 : put_ + 1;
    overflow_ = overflow_ || next == get_;
    if (context().probes.log.has_listeners()) {
      log(fault, at);
    }
    if (overflow_) {
      ++dropped_;
      report_depth(at);
      return at;
    }
    FaultSlot slot{.entry = fault.pack(), .valid = 1};
    ++written_;
    if (sealed_) {
      SessionKey& key = fault_key();
      const ByteSpan entry = writable_bytes_of(slot.entry);
      slot.tag = aes_.seal(key, {key.nonce(++sequence_), bytes_of(slot.valid)}, entry, entry, at);
    }
    host.write((*base_ + fault_slot_size * put_).value, bytes_of(slot), at,
               {.cargo = DmaKind::fault});
    put_ = next;
    report_depth(at);
    interrupt_if_due(at);
    return at;
  }

  /// No command rotates it.
  SessionKey& fault_key() {
    if (key_ == nullptr) {
      key_ = &keys.current(Purpose::fault, Direction::d2h);
    }
    return *key_;
  }

  void write_get(std::uint64_t value) {
    if (reg::fault_index.get(value) >= size_) {
      device_error(name(), "FAULT_GET is past the end of the ring");
    }
    get_ = reg::fault_index.get(value);
    overflow_ = overflow_ && reg::fault_overflow.get(value) == 0;
    report_depth(global_time());
  }

  Count pending() const { return (put_ + size_ - get_) % size_; }

  void report_depth(Time at) const {
    if (const auto& depth = context().probes.depth; depth.has_listeners()) {
      depth({at, "gpu.fault_buffer.entries", pending()});
      depth({at, "gpu.fault_buffer.overflow", overflow_ ? 1U : 0U});
    }
  }

  void log(const FaultEntry& fault, Time at) const {
    context().probes.log(
        {at, "gpu.faults", LogLevel::trace,
         fmt::format("fault page={:#x} access={} type={} sm={} {}", fault.page.value,
                     name_of(fault.access), name_of(fault.type), fault.client,
                     overflow_ ? "dropped" : fmt::format("slot={}", put_))});
  }

  void interrupt_if_due(Time at) {
    if (armed_ && get_ != put_) {
      armed_ = false;
      send_interrupt(host, fault_vector, at);
    }
  }

  AesUnit aes_;
  bool sealed_;
  Count size_;
  Count& written_;
  Count& dropped_;
  SessionKey* key_ = nullptr;
  std::optional<HostAddr> base_;
  Count get_ = 0;
  Count put_ = 0;
  Count sequence_ = 0;
  bool overflow_ = false;
  bool armed_ = false;
};

const Registered fault_ring_registered = fault_buffer_seam.add<FaultRing>(
    ring, "A ring in shared host memory, with GET, PUT, overflow and an interrupt.");

} // namespace
} // namespace laegis

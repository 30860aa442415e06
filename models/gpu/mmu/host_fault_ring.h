#pragma once

#include "models/gpu/mmu/fault_buffer.h"
#include "models/sim/aes_unit.h"

namespace laegis {

/// The GPU's end of the ring that the driver reads, with its registers and its interrupt.
class HostFaultRing {
public:
  /// Each fault buffer that has such a ring declares this for itself.
  struct Slots : Param<Count> {
    Slots(Model owner, std::string_view help)
        : Param(owner, "gpu.fault_buffer.entries", "4096", {"2", "1048576"}, help) {}
  };

  /// `record` may send up to `burst` entries in one transaction.
  HostFaultRing(FaultBuffer& owner, Context& context, Count slots, bool relayed, Count burst = 1);

  /// What the hardware does when nothing relays: writes and publishes the fault, or drops it.
  Time record(const FaultEntry& fault, Time at);

  /// Counts and logs a fault that goes elsewhere first.
  void note(const FaultEntry& fault, bool dropped, Time at);
  Count room() const { return size_ - 1 - wrapped(written_ + size_ - get_); }
  /// Seals a FaultMessage, for which there must be room, and writes it behind the last.
  void write(std::span<FaultSlot> slots, Time at);
  /// Moves PUT past all that has been written.
  void publish(Time at);

private:
  /// Of an index below twice the size. A division would cost as much as the rest of a fault.
  Count wrapped(Count index) const { return index < size_ ? index : index - size_; }
  void seal(std::span<FaultSlot> slots, Time at);
  void post_gathered();
  void post_by(Time latest);
  /// With several `delays`, each slot is a message of its own.
  void send(Count index, std::span<const FaultSlot> slots, std::span<const Time> delays, Time at);
  void write_get(std::uint64_t value);
  Count pending() const { return wrapped(put_ + size_ - get_); }
  void report_depth(Time at) const;
  void interrupt_if_due(Time at);

  FaultBuffer& owner_;
  const Probes& probes_;
  AesUnit aes_;
  bool sealed_;
  bool relayed_;
  Count size_;
  Count& recorded_;
  Count& dropped_;
  SessionKey* key_ = nullptr; // no command rotates it
  std::optional<HostAddr> base_;
  Count get_ = 0;
  Count put_ = 0;
  Count written_ = 0;
  Count slots_ever_ = 0;
  bool overflow_ = false;
  bool armed_ = false;

  /// Sealed entries that `written_` counts already.
  struct Entries {
    std::vector<FaultSlot> slots;
    std::vector<Time> delays;
    Time first_leaves{};
  };

  Count burst_;
  Entries gathered_;
  Entries posting_;
  Time posted_by_{};
  Time last_recorded_ = Time::min(); // by the kernel's clock
  sc_core::sc_event has_gathered_;
};

} // namespace laegis

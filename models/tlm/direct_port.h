#pragma once

#include "models/abi/kernel.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// Does one extent's part of an access, on the bytes at `memory`.
inline void apply_access(std::byte* memory, const Extent& extent, AccessType type,
                         AtomicOp combine) {
  switch (type) {
  case AccessType::read: std::memcpy(extent.data, memory, extent.size.value); break;
  case AccessType::write: std::memcpy(memory, extent.data, extent.size.value); break;
  case AccessType::atomic: combine(memory, extent.data); break;
  }
}

/// An initiator that uses DMI where the memory grants it, and transactions where it does not.
class DirectPort : public Initiator {
public:
  using Initiator::Initiator;

  /// Each extent lies within one 2 MiB frame. Returns when the last is done.
  Time transfer(std::span<const Extent> extents, AccessType type, AtomicOp combine, Time at);

  /// As `read`, but by DMI where a meter makes that take the same time. `at` becomes its end.
  template <Plain Word>
  Word read_word(std::uint64_t address, Time& at) {
    Word word{};
    const Extent extent{address, Bytes{sizeof word}, nullptr};
    if (books_as_transport_ && covers(extent)) [[likely]] {
      std::memcpy(&word, dmi_.get_dmi_ptr() + (address - dmi_.get_start_address()), sizeof word);
      at = meter_->book({&extent, 1}, false, at);
      return word;
    }
    Word fetched{};
    at = read_and_ask(address, writable_bytes_of(fetched), at);
    return fetched;
  }

private:
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;
  bool covers(const Extent& extent) const {
    return granted_ && extent.address >= dmi_.get_start_address() &&
           extent.address + extent.size.value - 1 <= dmi_.get_end_address();
  }
  void ask_for_dmi(std::uint64_t address);
  Time read_and_ask(std::uint64_t address, ByteSpan into, Time at);
  Time transport(std::span<const Extent> extents, AccessType type, AtomicOp combine, Time at);
  Time transport(const Extent& extent, AccessType type, AtomicOp combine, Time at);

  tlm::tlm_dmi dmi_;
  DmiMeter* meter_ = nullptr;
  bool granted_ = false;
  bool books_as_transport_ = false;
  bool has_asked_ = false;
  std::vector<std::byte> scratch_;
};

} // namespace laegis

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

private:
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;
  bool covers(const Extent& extent) const;
  bool acquire(std::span<const Extent> extents);
  Time transport(const Extent& extent, AccessType type, AtomicOp combine, Time at);

  tlm::tlm_dmi dmi_;
  DmiMeter* meter_ = nullptr;
  bool granted_ = false;
  std::vector<std::byte> scratch_;
};

} // namespace laegis

#pragma once

#include "models/gpu/messages.h"
#include "models/tlm/sockets.h"

#include <optional>

namespace laegis {

/// Translates a thread block's accesses and moves their bytes. What misses is left for a replay,
/// and what hits is never done again, so a block finishes however little memory there is. Only an
/// atomic's element needs all its pages at once.
class LoadStoreUnit {
public:
  /// Part of an access that waits for a page.
  struct StalledAccess {
    const Access* access;
    VirtAddr address;
    Bytes size;
    std::byte* data;
  };
  using StalledAccesses = std::vector<StalledAccess>;

  LoadStoreUnit(Caller<Translation>& mmu, Caller<MemoryAccess>& memory, Time latency,
                Count& bytes_moved)
      : mmu_(mmu), memory_(memory), latency_(latency), bytes_moved_(bytes_moved) {}

  /// Both return when the parts that hit are done, and leave the others in `missed`.
  Time issue(unsigned sm, std::span<const Access> accesses, StalledAccesses& missed, Time at);
  Time retry(unsigned sm, StalledAccesses& missed, Time at);
  /// The arithmetic that the last of those calls added to its block's.
  Count operations() const { return operations_; }

private:
  void begin(unsigned sm, Time at);
  void add(const Access& access, VirtAddr address, Bytes size, std::byte* data,
           StalledAccesses& missed);
  /// From `first` on, while they lie in the current mapping. Returns the next row.
  Count add_mapped_rows(const Access& access, Count first);
  /// At `offset` in the current mapping.
  void add_extent(Bytes offset, Bytes size, std::byte* data);
  void add_straddling_atomic(const StalledAccess& atomic, StalledAccesses& missed);
  bool translate(VirtAddr address);
  void send(const Access& access, std::span<const Extent> extents, Time at);
  void flush();

  Caller<Translation>& mmu_;
  Caller<MemoryAccess>& memory_;
  Time latency_;
  Count& bytes_moved_;

  // Of the accesses in progress.
  unsigned sm_ = 0;
  Time start_{};
  Time translated_{};
  Time done_{};
  Count operations_ = 0;
  const Access* access_ = nullptr;
  Translation::Mapping mapping_{};
  std::optional<VirtAddr> missing_page_;
  std::vector<Extent> extents_;
  StalledAccesses retried_;
};

} // namespace laegis

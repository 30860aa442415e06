#pragma once

#include "firmware/uvm/core/va_block.h"
#include "models/base/util/range_allocator.h"

#include <map>
#include <vector>

namespace laegis::uvm {

struct AddressRange {
  VirtAddr first;
  Bytes size;
};

/// The allocations and their blocks. A block's address and ID are reused once it is freed.
class VaSpace {
public:
  static constexpr VirtAddr base{0x7f00'0000'0000};
  static constexpr Bytes size = 480_GiB;

  VaSpace();

  VirtAddr allocate(Bytes bytes, MemoryKind memory_kind = MemoryKind::managed,
                    bool is_peers = false);
  std::vector<VaBlock*> blocks_of(VirtAddr allocation);
  void free(VirtAddr allocation);
  const std::map<VirtAddr, VaBlock>& blocks() const { return blocks_; }

  /// Null unless the address's page is allocated.
  VaBlock* find(VirtAddr address);

  /// Whether one allocation has all of the range.
  bool holds(VirtAddr first, Bytes bytes) const;
  /// Each block that a range touches, with its pages there. The range must be allocated.
  std::vector<std::pair<VaBlock*, PageMask>> pages_in(VirtAddr first, Bytes bytes);

  /// The same for any range, of which only the managed memory counts.
  std::vector<std::pair<VaBlock*, PageMask>> managed_pages_in(AddressRange range);

  AddressRange allocation_of(const VaBlock& block) const;

  /// The most managed memory that has been allocated at once, in whole blocks.
  Bytes footprint() const { return block_size * peak_blocks_; }
  Count blocks_in(MemoryKind memory_kind) const {
    return counts_.at(static_cast<std::size_t>(memory_kind));
  }

private:
  RangeAllocator addresses_;
  RangeAllocator ids_;
  std::map<VirtAddr, Bytes> allocations_;
  std::map<VirtAddr, VaBlock> blocks_;
  std::array<Count, 4> counts_{}; // of blocks, by residence
  Count peak_blocks_ = 0;
};

} // namespace laegis::uvm

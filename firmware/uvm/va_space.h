#pragma once

#include "firmware/uvm/va_block.h"
#include "models/base/range_allocator.h"

#include <map>
#include <vector>

namespace laegis::uvm {

/// The managed allocations and their blocks. A block's address and ID are reused once it is freed.
class VaSpace {
public:
  static constexpr VirtAddr base{0x7f00'0000'0000};
  static constexpr Bytes size = 480_GiB;

  VaSpace();

  VirtAddr allocate(Bytes bytes);
  std::vector<VaBlock*> blocks_of(VirtAddr allocation);
  void free(VirtAddr allocation);
  const std::map<VirtAddr, VaBlock>& blocks() const { return blocks_; }

  /// Null unless the address's page is allocated.
  VaBlock* find(VirtAddr address);

  /// Each block that a range touches, with its pages there. The range must be allocated.
  std::vector<std::pair<VaBlock*, PageMask>> pages_in(VirtAddr first, Bytes bytes);

  /// The most that has been allocated at once, in whole blocks.
  Bytes footprint() const { return block_size * peak_blocks_; }

private:
  RangeAllocator addresses_;
  RangeAllocator ids_;
  std::map<VirtAddr, Bytes> allocations_;
  std::map<VirtAddr, VaBlock> blocks_;
  Count peak_blocks_ = 0;
};

} // namespace laegis::uvm

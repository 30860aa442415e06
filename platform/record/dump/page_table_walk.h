#pragma once

#include "models/abi/iv_entry.h"

#include <functional>
#include <string>
#include <vector>

namespace laegis {

/// What a tree of page tables maps, as the GMMU would read it.
struct AddressSpace {
  /// Pages of one size and permission that follow each other, both virtually and in HBM.
  struct Mapping {
    VirtAddr address;
    Bytes size;
    GpuAddr frame;
    Bytes page_size;
    bool writable;
  };
  /// A PDE0 that is not all zeros.
  struct Block {
    VirtAddr base;
    BlockId id;
    std::vector<Mapping> mappings{};
  };

  std::vector<Block> blocks;
  std::vector<std::string> problems; // the first few
  Count problem_count = 0;
};

/// `peek` reads HBM, and says whether it could. No table is read twice, so any tree ends.
AddressSpace walk_page_tables(GpuAddr root, Bytes hbm_size,
                              const std::function<bool(GpuAddr, ByteSpan)>& peek);

} // namespace laegis

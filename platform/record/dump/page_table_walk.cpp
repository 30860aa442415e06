#include "platform/record/dump/page_table_walk.h"

#include "models/abi/page_table.h"

#include <fmt/format.h>

#include <set>

namespace laegis {
namespace {

constexpr std::size_t most_problems = 100;

class Walker {
public:
  Walker(Bytes hbm_size, const std::function<bool(GpuAddr, ByteSpan)>& peek)
      : hbm_size_(hbm_size), peek_(peek) {}

  AddressSpace walk(GpuAddr root) && {
    walk_directory(root, 0, VirtAddr{});
    return std::move(space_);
  }

private:
  void walk_directory(GpuAddr table, std::size_t level, VirtAddr base) {
    if (level == mmu::upper_levels.size()) {
      const auto entries = read<mmu::Pde0>(table, mmu::pde0_index, base);
      for (Count i = 0; i < entries.size(); ++i) {
        if (entries[i].low != 0 || entries[i].high != 0) {
          walk_block(entries[i], base + block_size * i);
        }
      }
      return;
    }
    const BitField index = mmu::upper_levels.at(level);
    const auto entries = read<std::uint64_t>(table, index, base);
    for (Count i = 0; i < entries.size(); ++i) {
      if (const std::optional<GpuAddr> child = mmu::table_of(entries[i])) {
        walk_directory(*child, level + 1, base + Bytes{index.put(i)});
      }
    }
  }

  void walk_block(const mmu::Pde0& pde0, VirtAddr base) {
    space_.blocks.push_back({base, pde0.id()});
    if (mmu::valid.get(pde0.low) != 0) {
      add(pde0.low, base, block_size);
      return;
    }
    const auto big =
        read<std::uint64_t>(mmu::table_of(pde0.low, mmu::big_table_address), mmu::big_index, base);
    const auto small = read<std::uint64_t>(mmu::table_of(pde0.high), mmu::small_index, base);
    for (Count page = 0; page < pages_per_block;) {
      if (!big.empty() && mmu::valid.get(big[page / pages_per_big_page]) != 0) {
        add(big[page / pages_per_big_page], base.page(page), big_page_size);
        page += pages_per_big_page;
        continue;
      }
      if (!small.empty() && mmu::valid.get(small[page]) != 0) {
        add(small[page], base.page(page), page_size);
      }
      ++page;
    }
  }

  void add(std::uint64_t pte, VirtAddr address, Bytes size) {
    const AddressSpace::Mapping page{address, size, GpuAddr{pte & mmu::frame.mask()}, size,
                                     mmu::read_only.get(pte) == 0};
    if (page.frame < mmu::host_aperture && !fits(page.frame, size)) {
      complain("frame", page.frame, address, "is past the end of HBM");
    }
    std::vector<AddressSpace::Mapping>& mappings = space_.blocks.back().mappings;
    if (!mappings.empty() && follows(mappings.back(), page)) {
      mappings.back().size += size;
    } else {
      mappings.push_back(page);
    }
  }

  static bool follows(const AddressSpace::Mapping& run, const AddressSpace::Mapping& page) {
    return run.address + run.size == page.address && run.frame + run.size == page.frame &&
           run.page_size == page.page_size && run.writable == page.writable;
  }

  /// Empty if there is no table, or it has a problem.
  template <class Entry>
  std::vector<Entry> read(std::optional<GpuAddr> table, BitField index, VirtAddr base) {
    if (!table) {
      return {};
    }
    std::vector<Entry> entries(index.get(index.mask()) + 1);
    const ByteSpan bytes = std::as_writable_bytes(std::span{entries});
    if (!fits(*table, size_of(bytes))) {
      complain("table", *table, base, "is past the end of HBM");
    } else if (!visited_.insert(*table).second) {
      complain("table", *table, base, "is reached a second time");
    } else if (!peek_(*table, bytes)) {
      complain("table", *table, base, "cannot be read by debug transport");
    } else {
      return entries;
    }
    return {};
  }

  bool fits(GpuAddr address, Bytes size) const {
    return size <= hbm_size_ && address - GpuAddr{} <= hbm_size_ - size;
  }

  void complain(std::string_view what, GpuAddr place, VirtAddr address, std::string_view cause) {
    if (++space_.problem_count <= most_problems) {
      space_.problems.push_back(
          fmt::format("the {} at {:#x}, for {:#x}, {}", what, place.value, address.value, cause));
    }
  }

  Bytes hbm_size_;
  const std::function<bool(GpuAddr, ByteSpan)>& peek_;
  std::set<GpuAddr> visited_;
  AddressSpace space_;
};

} // namespace

AddressSpace walk_page_tables(GpuAddr root, Bytes hbm_size,
                              const std::function<bool(GpuAddr, ByteSpan)>& peek) {
  return Walker{hbm_size, peek}.walk(root);
}

} // namespace laegis

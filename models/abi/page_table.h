#pragma once

#include "models/abi/iv_entry.h"

#include <optional>

/// Hopper's five-level page table, which lies in HBM.
namespace laegis::mmu {

inline constexpr Bytes entry_size = 8_B;
inline constexpr Bytes pde0_size = 16_B;
inline constexpr Bytes directory_size = 4_KiB;
inline constexpr Bytes small_table_size = 4_KiB;
inline constexpr Bytes big_table_size = 256_B;

/// The bits of a virtual address that index PDE4 down to PDE1.
inline constexpr std::array upper_levels{BitField{56, 56}, BitField{55, 47}, BitField{46, 38},
                                         BitField{37, 29}};
inline constexpr BitField pde0_index{28, 21};
inline constexpr BitField big_index{20, 16};
inline constexpr BitField small_index{20, 12};

inline constexpr BitField valid{0, 0};
inline constexpr BitField aperture{2, 1};
inline constexpr BitField read_only{5, 5};
inline constexpr BitField frame{51, 12};
inline constexpr BitField big_table_address{51, 8};
inline constexpr std::uint64_t directory_in_hbm = 1;

/// From here up, the GPU's physical addresses are those of host memory, across the link.
inline constexpr GpuAddr host_aperture{std::uint64_t{1} << 51};

constexpr GpuAddr in_host_aperture(HostAddr address) {
  return host_aperture + Bytes{address.value};
}

constexpr std::uint64_t pte(GpuAddr page, bool writable) {
  return valid.put(1) | read_only.put(writable ? 0 : 1) | (page.value & frame.mask());
}

/// An upper directory entry, or either half of a PDE0.
constexpr std::uint64_t pde(GpuAddr table) { return aperture.put(directory_in_hbm) | table.value; }

constexpr std::optional<GpuAddr> table_of(std::uint64_t entry, BitField address = frame) {
  if (aperture.get(entry) != directory_in_hbm) {
    return std::nullopt;
  }
  return GpuAddr{entry & address.mask()};
}

/// The low half points at the 64 KiB table or, with bit 0 set, is a 2 MiB PTE. The high half
/// points at the 4 KiB table and has the ID in the 19 bits that neither form uses.
struct Pde0 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr BitField id_top{63, 52};   // 127:116
  static constexpr BitField id_middle{11, 6}; // 75:70
  static constexpr BitField id_bottom{0, 0};  // 64

  static constexpr std::uint64_t encode_id(BlockId id) {
    return id_top.put(index_of(id) >> 7) | id_middle.put(index_of(id) >> 1) |
           id_bottom.put(index_of(id));
  }
  constexpr BlockId id() const {
    return static_cast<BlockId>(id_top.get(high) << 7 | id_middle.get(high) << 1 |
                                id_bottom.get(high));
  }
};

} // namespace laegis::mmu

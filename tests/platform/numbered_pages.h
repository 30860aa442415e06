#pragma once

#include "models/base/util/bytes.h"

/// The workload "test-numbered-pages". Each round allocates 64 pages, fills them, has a kernel read
/// them all, reads them back and frees them. Nothing changes a page, so its bytes are always known.
namespace laegis::test {

inline constexpr Count numbered_pages = 64;

constexpr std::uint32_t word_of_page(Count page) {
  return static_cast<std::uint32_t>(0xa5c3'7e00 + page);
}

/// The page that belongs at an address of the workload's array.
inline PageBuffer numbered_page(VirtAddr address) {
  std::array<std::uint32_t, page_size.value / sizeof(std::uint32_t)> words{};
  words.fill(word_of_page(page_in_block(address)));
  return std::bit_cast<PageBuffer>(words);
}

} // namespace laegis::test

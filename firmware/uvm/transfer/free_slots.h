#pragma once

#include "models/base/util/units.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace laegis::uvm {

/// The free slots of a pool, as a bitmap. The lowest goes first, which keeps runs together.
class FreeSlots {
public:
  using Slot = std::uint32_t;

  explicit FreeSlots(Count slots) : words_(divide_up(slots, 64), ~std::uint64_t{0}), size_(slots) {}

  Count size() const { return size_; }

  /// There must be one.
  Slot take() {
    while (words_[first_] == 0) {
      ++first_;
    }
    std::uint64_t& word = words_[first_];
    const auto bit = static_cast<Count>(std::countr_zero(word));
    word &= word - 1;
    --size_;
    return static_cast<Slot>(64 * first_ + bit);
  }

  void insert(Slot slot) {
    words_[slot / 64] |= std::uint64_t{1} << (slot % 64);
    first_ = std::min<Count>(first_, slot / 64);
    ++size_;
  }

private:
  std::vector<std::uint64_t> words_;
  Count first_ = 0; // no word before it has a free slot
  Count size_;
};

} // namespace laegis::uvm

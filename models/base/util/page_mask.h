#pragma once

#include "models/base/util/units.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace laegis {

/// Consecutive pages of one block.
struct PageRun {
  Count first = 0;
  Count count = 0;

  constexpr Count end() const { return first + count; }
  friend bool operator==(const PageRun&, const PageRun&) = default;
};

/// A set of the 512 pages of a block.
class PageMask {
public:
  PageMask() = default;
  explicit PageMask(PageRun run);
  static PageMask single(Count page) { return PageMask{{page, 1}}; }

  bool test(Count page) const { return ((words_[page / 64] >> (page % 64)) & 1) != 0; }
  void set(Count page) { words_[page / 64] |= std::uint64_t{1} << (page % 64); }

  void reset(Count page) { words_[page / 64] &= ~(std::uint64_t{1} << (page % 64)); }
  bool any() const {
    return std::ranges::any_of(words_, [](Word word) { return word != 0; });
  }
  bool none() const { return !any(); }
  Count count() const;
  Count count_in(PageRun run) const { return (*this & PageMask{run}).count(); }

  /// The first run that starts at or after `from`; its count is 0 if there is none.
  PageRun first_run(Count from = 0) const;
  std::vector<PageRun> runs() const;

  /// Every aligned `unit` that has any of these pages.
  PageMask widened_to(Bytes unit) const;

  template <class Visit>
  void for_each(Visit visit) const {
    for (Count page = find(0, true); page < pages_per_block; page = find(page + 1, true)) {
      visit(page);
    }
  }

  friend bool operator==(const PageMask&, const PageMask&) = default;
  friend PageMask operator&(PageMask a, const PageMask& b) { return a &= b; }
  friend PageMask operator|(PageMask a, const PageMask& b) { return a |= b; }
  /// Set difference.
  friend PageMask operator-(PageMask a, const PageMask& b) { return a -= b; }
  PageMask& operator&=(const PageMask& other) {
    return combine(other, [](Word a, Word b) { return a & b; });
  }
  PageMask& operator|=(const PageMask& other) {
    return combine(other, [](Word a, Word b) { return a | b; });
  }
  PageMask& operator-=(const PageMask& other) {
    return combine(other, [](Word a, Word b) { return a & ~b; });
  }

private:
  using Word = std::uint64_t;

  Count find(Count from, bool value) const;

  template <class Operation>
  PageMask& combine(const PageMask& other, Operation operation) {
    std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(), operation);
    return *this;
  }

  std::array<Word, pages_per_block / 64> words_{};
};

} // namespace laegis

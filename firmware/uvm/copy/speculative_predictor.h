#pragma once

#include "models/base/util/units.h"

#include <array>
#include <bitset>
#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace laegis::uvm {

/// The host's side of a copy.
struct HostRange {
  VirtAddr first;
  Bytes size;

  VirtAddr end() const { return first + size; }
  bool overlaps(const HostRange& other) const { return first < other.end() && other.first < end(); }
  /// It has a message, and so an IV, for each page that it touches.
  Count pages() const { return divide_up(first.offset_in(page_size) + size, page_size); }
  HostRange message(Count index) const {
    const VirtAddr start = index == 0 ? first : first.align_down(page_size).page(index);
    return {start, within_page(start, end() - start)};
  }

  friend auto operator<=>(const HostRange&, const HostRange&) = default;
};

/// Guesses the order of the next uploads. It keeps score of three rules and follows the best:
/// what was swapped out comes back first in, first out; or last in, first out; or each upload is
/// followed by the one that followed it last time.
class UploadPredictor {
public:
  void swapped_out(const HostRange& range);
  /// Returns whether it was the one expected; nothing if none was.
  std::optional<bool> uploaded(const HostRange& range);
  /// Forgets all that overlaps memory which is gone.
  void freed(const HostRange& range);

  /// Distinct uploads, in order: as many as fit in `pages`, but at least one if any is expected.
  std::vector<HostRange> forecast(Count pages) const { return forecast(best_rule(), pages); }

private:
  enum class Rule : std::uint8_t { first_in, last_in, repeat };
  static constexpr std::array rules{Rule::first_in, Rule::last_in, Rule::repeat};

  struct Swapped {
    HostRange range;
    Count left_behind = 0; // how often two later swaps have come back in order without it
  };

  Rule best_rule() const;
  std::vector<HostRange> forecast(Rule rule, Count pages) const;

  std::deque<Swapped> swapped_;   // oldest first
  std::ptrdiff_t last_place_ = 0; // in that queue, of the last swap to come back
  std::map<HostRange, HostRange> successors_;
  std::optional<HostRange> last_upload_;
  std::array<std::bitset<32>, rules.size()> was_right_{}; // by rule, for the latest uploads
};

} // namespace laegis::uvm

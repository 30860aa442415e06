#pragma once

#include "models/abi/keys.h"

#include <bit>

namespace laegis::counters {

inline constexpr Count lines_per_page = page_size / line_size;

/// A bit for each line of a page.
using LineMask = std::uint64_t;
inline constexpr LineMask all_lines = ~LineMask{0};

/// Consecutive lines of one page; at least one.
struct LineRun {
  HostAddr page;
  Count first = 0;
  Count count = lines_per_page;

  /// The lines that an access within one page touches.
  static LineRun covering(HostAddr address, Bytes size) {
    const Bytes offset = address.offset_in(page_size);
    return {address.align_down(page_size), offset / line_size,
            divide_up(offset + size, line_size) - offset / line_size};
  }

  HostAddr address() const { return page + line_size * first; }
  LineMask mask() const { return all_lines >> (lines_per_page - count) << first; }
  /// Their place in a buffer for the whole page.
  ByteSpan in(PageBuffer& buffer) const {
    return ByteSpan{buffer}.subspan((line_size * first).value, (line_size * count).value);
  }
};

template <class Visit>
void for_each_run(HostAddr page, LineMask lines, Visit visit) {
  while (lines != 0) {
    const auto first = static_cast<Count>(std::countr_zero(lines));
    const LineRun run{page, first, static_cast<Count>(std::countr_one(lines >> first))};
    lines &= ~run.mask();
    visit(run);
  }
}

enum class Mode : std::uint8_t { xts, ctr };

/// How each line of a page of memory is enciphered. All zeros is a frame that is not in use.
struct FrameState {
  /// Of the lines that are not pending.
  Mode mode;
  Count major;
  /// The lines that a re-encryption has yet to reach, and what they are still under.
  LineMask pending;
  Mode old_mode;
  Count old_major;
  std::array<std::uint32_t, lines_per_page> minors;

  bool is_private;
  /// Cleared lines, whose zeros are enciphered only on demand: most are overwritten unread.
  LineMask blank;
  /// While the host or the module works on the page.
  Time blocked_from;
  Time blocked_until;

  bool is_pending(Count line) const { return (pending >> line & 1) != 0; }

  LineMask under_counters() const {
    return (mode == Mode::ctr ? ~pending : 0) | (old_mode == Mode::ctr ? pending : 0);
  }

  Count counter(Count line, unsigned minor_bits) const {
    return (is_pending(line) ? old_major : major) << minor_bits | minors[line];
  }

  /// Whether writing the lines needs a new major first.
  bool overflows(const LineRun& run, unsigned minor_bits) const {
    for (Count line = run.first; mode == Mode::ctr && line < run.first + run.count; ++line) {
      if (!is_pending(line) && minors[line] == (Count{1} << minor_bits) - 1) {
        return true;
      }
    }
    return false;
  }

  /// What is pending from the last re-encryption is lost.
  void begin_reencryption(Mode to) {
    old_mode = mode;
    old_major = major;
    mode = to;
    major += to == Mode::ctr ? 1 : 0;
    pending = all_lines;
  }

  /// Moves the lines on to what they are to be written under.
  void advance(const LineRun& run) {
    for (Count line = run.first; mode == Mode::ctr && line < run.first + run.count; ++line) {
      minors[line] = is_pending(line) ? 0 : minors[line] + 1;
    }
    pending &= ~run.mask();
  }
};

} // namespace laegis::counters

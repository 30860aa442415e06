#pragma once

#include "models/base/util/units.h"

#include <optional>
#include <span>
#include <vector>

namespace laegis::traces {

/// One thing that the host or a thread block does.
struct Step {
  enum class Kind : std::uint32_t {
    read,    // `size` bytes at the address `value`
    write,   // likewise
    atomic,  // likewise
    wait,    // for the accesses so far
    compute, // `value` operations
    pause,   // `value` picoseconds
    block,   // the next `value` steps are a thread block's
    kernel   // the next `value` steps are a kernel's blocks
  };

  Kind kind;
  std::uint32_t size = 0;
  std::uint64_t value = 0;
};

/// Steps in a nameless temporary file. Thousands of resident blocks each read from a place of
/// their own, which a text file, and above all a compressed one, would not allow.
class StepFile {
public:
  /// Reads a range of steps through a small buffer.
  class Cursor {
  public:
    Cursor(const StepFile& file, Count first, Count end) : file_(&file), next_(first), end_(end) {}

    std::optional<Step> next();
    /// Skips `count` steps, and returns a cursor for them.
    Cursor take(Count count);

  private:
    const StepFile* file_;
    Count next_;
    Count end_;
    Count buffered_from_ = 0;
    std::vector<Step> buffer_;
  };

  StepFile();
  StepFile(const StepFile&) = delete;
  StepFile& operator=(const StepFile&) = delete;
  ~StepFile();

  /// Returns the step's index.
  Count append(Step step);
  void replace(Count index, Step step);
  Count size() const { return written_ + pending_.size(); }

  Cursor read_all();

private:
  void flush();
  void write_at(Count index, std::span<const Step> steps) const;
  void read_at(Count index, std::span<Step> steps) const;

  int descriptor_;
  Count written_ = 0;
  std::vector<Step> pending_;
};

} // namespace laegis::traces

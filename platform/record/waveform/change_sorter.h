#pragma once

#include "models/base/util/units.h"

#include <fstream>
#include <functional>
#include <vector>

namespace laegis {

/// A signal is set to `value`, or rises or falls by it.
struct SignalChange {
  enum class Kind : std::uint32_t { set, rise, fall };

  Time time;
  Count value;
  std::uint32_t signal;
  Kind kind;
};

/// Sorts any number of changes by time in little memory: sorted runs go to a temporary file and
/// are merged at the end. Changes at one time keep their order.
class ChangeSorter {
public:
  /// Throws an InputError if there can be no temporary file, as the other two do if it fills up.
  explicit ChangeSorter(std::size_t run_length = std::size_t{1} << 19);

  void add(const SignalChange& change);
  /// Can be called once.
  void drain(const std::function<void(const SignalChange&)>& visit);

private:
  struct Run {
    std::size_t next; // counted in changes from the start of the file
    std::size_t end;
    std::vector<SignalChange> ahead{}; // in reverse
  };

  void spill();
  bool refill(Run& run);
  void check() const;

  std::size_t run_length_;
  std::string folder_;
  std::fstream file_;
  std::vector<SignalChange> unsorted_;
  std::vector<Run> runs_;
};

} // namespace laegis

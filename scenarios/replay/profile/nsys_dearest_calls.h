#pragma once

#include "scenarios/replay/profile/formats/profile.h"

#include <tuple>

namespace laegis::nsys {

/// What the replay adds to calls, by function and, for a copy, by its size and kind.
class DearestCalls {
public:
  void add(const Call& call, Time added);

  /// The few that gained most: "3 × cudaMemcpy, pinned upload of 4 MB: +4.512 ms; ...".
  std::string to_text() const;

private:
  struct Entry {
    Count count = 0;
    Time added{};
  };
  std::map<std::tuple<const Function*, Bytes, bool, bool>, Entry> entries_;
};

} // namespace laegis::nsys

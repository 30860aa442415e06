#pragma once

#include "models/base/util/units.h"

#include <map>
#include <string>

namespace laegis::nsys {

/// How often each thing occurred, and how long it took.
class TimeByName {
public:
  void add(std::string_view name, Time time);
  void add(const TimeByName& other);

  Count count() const;
  Time time() const;
  /// The longest first: "cuInit (1, 20.000 ms), ...".
  std::string to_text() const;

private:
  struct Entry {
    Count count = 0;
    Time time{};
  };
  std::map<std::string, Entry> entries_;
};

} // namespace laegis::nsys

#include "scenarios/replay/profile/time_by_name.h"

#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::nsys {

void TimeByName::add(std::string_view name, Time time) {
  Entry& entry = entries_[std::string{name}];
  ++entry.count;
  entry.time += time;
}

void TimeByName::add(const TimeByName& other) {
  for (const auto& [name, entry] : other.entries_) {
    entries_[name].count += entry.count;
    entries_[name].time += entry.time;
  }
}

Count TimeByName::count() const {
  Count sum = 0;
  for (const auto& [name, entry] : entries_) {
    sum += entry.count;
  }
  return sum;
}

Time TimeByName::time() const {
  Time sum{};
  for (const auto& [name, entry] : entries_) {
    sum += entry.time;
  }
  return sum;
}

std::string TimeByName::to_text() const {
  std::vector<std::pair<std::string, Entry>> sorted{entries_.begin(), entries_.end()};
  std::ranges::stable_sort(sorted, std::greater{},
                           [](const auto& each) { return each.second.time; });
  std::vector<std::string> items;
  items.reserve(sorted.size());
  for (const auto& [name, entry] : sorted) {
    items.push_back(fmt::format("{} ({}, {:.3f} ms)", name, entry.count,
                                std::chrono::duration<double, std::milli>{entry.time}.count()));
  }
  return join(items);
}

} // namespace laegis::nsys

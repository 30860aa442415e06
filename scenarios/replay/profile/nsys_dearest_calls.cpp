#include "scenarios/replay/profile/nsys_dearest_calls.h"

#include "models/base/util/text.h"
#include "scenarios/replay/profile/nsys_changes.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::nsys {

void DearestCalls::add(const Call& call, Time added) {
  const bool is_copy = call.work.size() == 1 && call.work[0].kind == GpuWork::Kind::copy;
  const Copy copy = is_copy ? call.work[0].copy : Copy{};
  Entry& entry = entries_[{call.function, copy.size, copy.upload, copy.pinned}];
  ++entry.count;
  entry.added += added;
}

std::string DearestCalls::to_text() const {
  constexpr std::size_t most_listed = 5;
  std::map<std::string, Entry> named; // sizes that print alike, and a function's versions, join
  for (const auto& [key, entry] : entries_) {
    const auto [function, size, upload, pinned] = key;
    Entry& sum =
        named[function->name + (size > 0_B ? ", " + describe({size, upload, pinned}) : "")];
    sum.count += entry.count;
    sum.added += entry.added;
  }
  std::vector<std::pair<std::string, Entry>> sorted{named.begin(), named.end()};
  std::ranges::stable_sort(sorted, std::greater{},
                           [](const auto& each) { return each.second.added; });
  std::vector<std::string> items;
  for (const auto& [name, entry] : sorted) {
    if (items.size() < most_listed && entry.added >= 1us) {
      items.push_back(fmt::format("{} × {}: {:+.3f} ms", entry.count, name,
                                  std::chrono::duration<double, std::milli>{entry.added}.count()));
    }
  }
  return join(items, "; ");
}

} // namespace laegis::nsys

#include "models/base/stats/breakdown.h"

#include <algorithm>

namespace laegis {

const Breakdown::Totals& Breakdown::settle(Time now) {
  const auto due = std::ranges::partition(edges_, [&](const Edge& edge) { return edge.at > now; });
  std::ranges::sort(due, {}, &Edge::at);
  for (const Edge& edge : due) {
    account_until(edge.at);
    open_.at(static_cast<std::size_t>(edge.activity)) += edge.change;
  }
  edges_.erase(due.begin(), due.end());
  account_until(now);
  return totals_;
}

Activity Breakdown::foremost() const {
  const auto first = static_cast<Activity>(
      std::ranges::find_if(open_, [](int count) { return count > 0; }) - open_.begin());
  if (first == Activity::fault_pending && open_[static_cast<std::size_t>(Activity::relay)] > 0) {
    return Activity::relay;
  }
  return first == Activity::relay ? Activity::nothing : first; // stale entries hold up nobody
}

void Breakdown::account_until(Time time) {
  if (time > settled_) {
    totals_.at(static_cast<std::size_t>(foremost())) += time - settled_;
    settled_ = time;
  }
}

std::vector<std::pair<std::string, Count>> Breakdown::by_heading(const Totals& from,
                                                                 const Totals& to) {
  using enum Activity;
  const std::vector<std::pair<std::string, std::vector<Activity>>> headings{
      {"kernel", {kernel}},         {"fault_handling", {driver_work, fault_pending}},
      {"relay", {relay}},           {"link", {link}},
      {"cpu_crypto", {cpu_crypto}}, {"gpu_crypto", {gpu_crypto}},
      {"iv_access", {iv_access}},   {"launch", {launch}},
      {"allocation", {allocation}}, {"host", {host}},
      {"other", {nothing}}};

  // Rounding the running sum, not each part, keeps the parts' sum exact.
  std::vector<std::pair<std::string, Count>> parts;
  Time sum{};
  for (const auto& [heading, activities] : headings) {
    const Count before = whole_ns(sum);
    for (const Activity activity : activities) {
      const auto index = static_cast<std::size_t>(activity);
      sum += to.at(index) - from.at(index);
    }
    parts.emplace_back(heading, whole_ns(sum) - before);
  }
  return parts;
}

} // namespace laegis

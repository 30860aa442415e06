#include "models/base/stats/stats.h"

#include <algorithm>

namespace laegis {
namespace {

template <class T>
T value_or_zero(const std::map<std::string, T>& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? T{} : found->second;
}

} // namespace

std::pair<Stats*, std::string> Stats::declare(const std::string& name) {
  Stats* view = this;
  std::string qualified = name;
  for (; view->outer_ != nullptr; view = view->outer_) {
    qualified = view->instance_.qualify(qualified);
  }
  if (qualified != name) {
    view->qualified_[name].insert(qualified);
  }
  return {view, qualified};
}

const std::set<std::string>& Stats::instances_of(const std::string& name) const {
  static const std::set<std::string> none;
  const auto found = qualified_.find(name);
  return found != qualified_.end() ? found->second : none;
}

Count& Stats::counter(const std::string& name) {
  const auto [whole, qualified] = declare(name);
  return whole->counters_[qualified];
}

Time& Stats::timer(const std::string& name) {
  const auto [whole, qualified] = declare(name);
  return whole->timers_[qualified];
}

void Stats::timer(const std::string& name, std::function<Time()> read) {
  const auto [whole, qualified] = declare(name);
  whole->running_timers_[qualified] = std::move(read);
}

void Stats::gauge(const std::string& name, std::function<Count()> read) {
  const auto [whole, qualified] = declare(name);
  whole->gauges_[qualified] = std::move(read);
}

bool Stats::stayed_zero(const std::string& name) const {
  if (outer_ != nullptr) {
    return outer_->stayed_zero(instance_.qualify(name));
  }
  const auto is_zero = [&](const std::string& each) {
    return run_total(each) == 0 && value_or_zero(timers_, each) == Time{};
  };
  return is_zero(name) && std::ranges::all_of(instances_of(name), is_zero);
}

Count Stats::total_of_instances(const std::string& name) const {
  Count total = run_total(name);
  for (const std::string& each : instances_of(name)) {
    total += run_total(each);
  }
  return total;
}

Count Stats::run_total(const std::string& name) const {
  if (outer_ != nullptr) {
    return outer_->run_total(instance_.qualify(name));
  }
  const auto gauge = gauges_.find(name);
  return gauge != gauges_.end() ? gauge->second() : value_or_zero(counters_, name);
}

Stats::Snapshot Stats::snapshot() const {
  Snapshot now{counters_, timers_, {}};
  for (const auto& [name, read] : running_timers_) {
    now.times[name] = read();
  }
  for (const auto& [name, read] : gauges_) {
    now.gauges[name] = read();
  }
  return now;
}

Stats::Values Stats::in_region() const {
  Values values = end_.gauges;
  for (const auto& [name, count] : end_.counts) {
    values[name] = count - value_or_zero(start_.counts, name);
  }
  for (const auto& [name, time] : end_.times) {
    values[name] = whole_ns(time - value_or_zero(start_.times, name));
  }
  return values;
}

} // namespace laegis

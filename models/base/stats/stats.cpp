#include "models/base/stats/stats.h"

namespace laegis {
namespace {

template <class T>
T value_or_zero(const std::map<std::string, T>& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? T{} : found->second;
}

} // namespace

Count& Stats::counter(const std::string& name) {
  return outer_ != nullptr ? outer_->counter(instance_.qualify(name)) : counters_[name];
}

Time& Stats::timer(const std::string& name) {
  return outer_ != nullptr ? outer_->timer(instance_.qualify(name)) : timers_[name];
}

void Stats::timer(const std::string& name, std::function<Time()> read) {
  if (outer_ != nullptr) {
    outer_->timer(instance_.qualify(name), std::move(read));
  } else {
    running_timers_[name] = std::move(read);
  }
}

void Stats::gauge(const std::string& name, std::function<Count()> read) {
  if (outer_ != nullptr) {
    outer_->gauge(instance_.qualify(name), std::move(read));
  } else {
    gauges_[name] = std::move(read);
  }
}

bool Stats::stayed_zero(const std::string& name) const {
  if (outer_ != nullptr) {
    return outer_->stayed_zero(instance_.qualify(name));
  }
  return run_total(name) == 0 && value_or_zero(timers_, name) == Time{};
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

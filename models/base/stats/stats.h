#pragma once

#include "models/base/util/instance.h"
#include "models/base/util/units.h"

#include <functional>
#include <map>
#include <set>
#include <string>

namespace laegis {

/// The run's counters. Asking twice for a name gives the same counter, so like units add up.
class Stats {
public:
  using Values = std::map<std::string, Count>;

  Stats() = default;
  /// A view of `outer` that qualifies each name. Only the outermost has a region.
  Stats(Stats& outer, Instance instance) : outer_(&outer), instance_(std::move(instance)) {}

  Count& counter(const std::string& name);

  /// Reported in nanoseconds; by convention the name ends in `_ns`.
  Time& timer(const std::string& name);

  /// A duration that is still growing when it is read.
  void timer(const std::string& name, std::function<Time()> read);

  /// A count that is reported as it stands at the end of the region, whatever it was at the start.
  void gauge(const std::string& name, std::function<Count()> read);

  /// A counter's value over the whole run; 0 if no model has it.
  Count run_total(const std::string& name) const;
  Count so_far(const std::string& name) const { return run_total(name); } // its name in 0.1
  /// The same, summed over every instance that has it.
  Count total_of_instances(const std::string& name) const;
  /// No counter or timer of that name has risen in the whole run, in any instance.
  bool stayed_zero(const std::string& name) const;

  void start_region() { start_ = snapshot(); }
  /// May be called again; the last call ends the region.
  void end_region() { end_ = snapshot(); }
  Values in_region() const;

private:
  struct Snapshot {
    Values counts;
    std::map<std::string, Time> times;
    Values gauges;
  };

  Snapshot snapshot() const;
  /// The outermost view, and what it calls `name`. It notes that for its totals.
  std::pair<Stats*, std::string> declare(const std::string& name);
  const std::set<std::string>& instances_of(const std::string& name) const;

  Stats* outer_ = nullptr;
  Instance instance_;
  Values counters_;
  std::map<std::string, Time> timers_;
  std::map<std::string, std::function<Time()>> running_timers_;
  std::map<std::string, std::function<Count()>> gauges_;
  std::map<std::string, std::set<std::string>> qualified_; // by the plain name
  Snapshot start_;
  Snapshot end_;
};

} // namespace laegis

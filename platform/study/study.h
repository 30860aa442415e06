#pragma once

#include "platform/study/definition.h"
#include "platform/study/plan.h"

namespace laegis {

/// A study's runs: for each case, every combination of the axes, of which the last changes fastest.
/// Constructing one resolves every run, and throws an InputError if any is wrong.
class Study {
public:
  static constexpr std::size_t run_limit = 100'000;

  /// Each of `sets` is a KEY=VALUE for all runs. One that names an axis narrows it to that value.
  explicit Study(StudyDefinition definition, const std::vector<std::string>& sets = {});

  std::size_t size() const { return plan_.links.size(); }
  Setup setup(std::size_t run) const;
  const Plan& plan() const { return plan_; }
  /// Each distinct note of the runs' configurations, once.
  const std::set<std::string>& notes() const { return notes_; }

private:
  /// A run's index along each dimension: first among the cases, then along each axis.
  using Point = std::vector<std::size_t>;

  void apply(const Setting& assignment);
  void check_dimensions();
  void locate_baseline();
  void add_run(std::size_t run);
  std::optional<std::size_t> case_of(const Point& point);
  Point point_of(std::size_t run) const;
  std::size_t run_at(const Point& point) const;

  StudyDefinition definition_;
  Scenario shared_;
  Point extent_;
  std::map<std::size_t, std::size_t> baseline_; // the index along each dimension that it fixes
  std::map<Point, std::size_t> rows_;
  Plan plan_;
  std::set<std::string> notes_;
};

} // namespace laegis

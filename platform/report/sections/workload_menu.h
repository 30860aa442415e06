#pragma once

#include "platform/report/findings/groups.h"
#include "platform/report/html/page.h"

namespace laegis::report {

/// The page's one menu of workloads. A study in which nothing else varies has none.
class WorkloadMenu {
public:
  explicit WorkloadMenu(const Samples& samples);

  Markup markup() const;
  /// Those in the menu, after its first option, which is all of them.
  const std::vector<Group>& workloads() const { return workloads_; }

  /// `all` for the first option, and what `draw` makes of each workload's runs. Empty if `all` is.
  Markup views(const Markup& all, const std::function<Markup(const Group&)>& draw) const;

  static constexpr const char* name = "workload";

private:
  std::vector<Group> workloads_;
  std::size_t total_ = 0;
};

} // namespace laegis::report

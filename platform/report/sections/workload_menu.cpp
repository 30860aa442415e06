#include "platform/report/sections/workload_menu.h"

#include <fmt/format.h>

namespace laegis::report {

WorkloadMenu::WorkloadMenu(const Samples& samples) {
  constexpr std::size_t most_bars = 300;
  const std::optional<std::size_t> dimension = find_workloads(samples);
  if (dimension && samples.dimensions.size() > 1) {
    const Group all = everything(samples);
    workloads_ = split(samples, all, {*dimension});
    total_ =
        truncate(workloads_, most_bars / std::min(split_into_rows(samples, all).size(), most_rows));
  }
}

Markup WorkloadMenu::markup() const {
  Cells options = labels_of(workloads_);
  options.insert(options.begin(), "all");
  return menu(name,
              workloads_.size() < total_
                  ? fmt::format("Workload (the first {} of {})", workloads_.size(), total_)
                  : "Workload",
              options);
}

Markup WorkloadMenu::views(const Markup& all,
                           const std::function<Markup(const Group&)>& draw) const {
  if (workloads_.empty() || all.empty()) {
    return all;
  }
  Markup views = view(name, {0}, all);
  for (std::size_t i = 0; i < workloads_.size(); ++i) {
    const Markup one = draw(workloads_[i]);
    views += view(name, {i + 1},
                  one.empty() ? paragraph("This workload has nothing to show here.") : one);
  }
  return views;
}

} // namespace laegis::report

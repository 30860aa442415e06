#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

#include <algorithm>

namespace laegis::report {
namespace {

constexpr std::size_t most_failures = 200;
constexpr std::size_t longest_message = 1000;

/// A row for each run and a column for each figure, or the other way round if that is narrower.
Markup figures_of(const Samples& samples, const Group& whole) {
  Cells names;
  Cells labels;
  std::map<std::pair<std::size_t, std::size_t>, std::string> values; // by run and name
  std::size_t reporting = 0;
  for (const Sample* each : whole.runs) {
    const Sample& run = *each;
    if (run.figures.empty() || ++reporting > most_rows) {
      continue;
    }
    for (const auto& [name, value] : run.figures) {
      const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
      if (place == names.size()) {
        names.push_back(name);
      }
      values[{labels.size(), place}] = shortened(value, longest_message);
    }
    labels.push_back(label_of(samples, run));
  }
  if (labels.empty()) {
    return {};
  }

  const std::size_t all_names = names.size();
  names.resize(std::min(all_names, most_rows));
  const bool runs_across = labels.size() < names.size();
  const Cells& across = runs_across ? labels : names;
  const Cells& down = runs_across ? names : labels;
  std::vector<Cells> rows{{runs_across ? "Figure" : "Run"}};
  rows.front().insert(rows.front().end(), across.begin(), across.end());
  for (std::size_t y = 0; y < down.size(); ++y) {
    Cells& row = rows.emplace_back(Cells{down[y]});
    for (std::size_t x = 0; x < across.size(); ++x) {
      const auto found = values.find(runs_across ? std::pair{x, y} : std::pair{y, x});
      row.push_back(found != values.end() ? found->second : text_of({}, Unit::count));
    }
  }
  return truncation_notice(labels.size(), reporting, "runs") +
         truncation_notice(names.size(), all_names, "figures") + table(rows);
}

} // namespace

Section failures(const Samples& samples) {
  Section section{"Failed or missing runs", {}};
  std::vector<Cells> rows{{"Run", "Status", "Message"}};
  std::size_t failed = 0;
  for (const Sample& run : samples.all) {
    if (!run.ok() && ++failed <= most_failures) {
      rows.push_back({label_of(samples, run), run.status, shortened(run.message, longest_message)});
    }
  }
  if (failed > 0 && samples.all.size() > 1) {
    section.body = paragraph("These runs are in no mean.") +
                   truncation_notice(most_failures, failed, "such runs") + table(rows, 3);
  }
  return section;
}

Section figures(const Samples& samples) {
  const auto draw = [&](const Group& whole) { return figures_of(samples, whole); };
  return {"The workload's figures", WorkloadMenu{samples}.views(draw(everything(samples)), draw)};
}

Section parameters(const Samples& samples) {
  Section section{"Parameters", {}};
  std::vector<Cells> rows{{"Parameter", "Value"}};
  for (const auto& [key, value] : samples.shared_parameters) {
    rows.push_back({key, value});
  }
  if (rows.size() > 1) {
    section.body = collapsible(samples.all.size() == 1 ? "The run's parameters"
                                                       : "The parameters that all runs share",
                               table(rows, 2));
  }
  return section;
}

} // namespace laegis::report

#include "platform/report/report.h"

#include "models/base/text.h"
#include "platform/report/sections.h"
#include "platform/study/findings.h"

namespace laegis {
namespace report {
namespace {

constexpr std::size_t most_failures = 200;
constexpr std::size_t longest_message = 1000;

Section failures(const Samples& samples) {
  Section section{"Failed or missing runs", {}};
  std::vector<Cells> rows{{"Run", "Status", "Message"}};
  std::size_t failed = 0;
  for (const Sample& run : samples.all) {
    if (!run.ok() && ++failed <= most_failures) {
      rows.push_back({label_of(samples, run), run.status, shortened(run.message, longest_message)});
    }
  }
  if (failed > 0) {
    section.body = paragraph("These runs are left out of every mean.") +
                   omission(most_failures, failed, "such runs") + table(rows, 3);
  }
  return section;
}

Section parameters(const Samples& samples) {
  Section section{"Parameters", {}};
  std::vector<Cells> rows{{"Parameter", "Value"}};
  for (const auto& [key, value] : samples.shared_parameters) {
    rows.push_back({key, value});
  }
  if (rows.size() > 1) {
    section.body = folded(samples.all.size() == 1 ? "The run's parameters"
                                                  : "The parameters that all runs share",
                          table(rows, 2));
  }
  return section;
}

} // namespace
} // namespace report

std::string html_report(const Findings& findings) {
  using namespace report;
  const Samples samples{findings};
  return page(
      findings.title.empty() ? "Report" : findings.title, findings.description,
      {summary(findings, samples), speedups(samples), time_breakdown(samples),
       driver_activity(samples), timelines(samples), failures(samples), parameters(samples)},
      "All times are simulated." +
          (samples.versions.empty() ? "" : " Results of laegis " + join(samples.versions) + "."));
}

} // namespace laegis

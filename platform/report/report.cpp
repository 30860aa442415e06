#include "platform/report/report.h"

#include "models/base/util/text.h"
#include "platform/report/sections/sections.h"
#include "platform/report/sections/workload_menu.h"

namespace laegis {

std::string html_report(const Findings& findings) {
  using namespace report;
  const Samples samples{findings};
  return html_of(
      {findings.title.empty() ? "Report" : findings.title,
       findings.description,
       answer(samples),
       WorkloadMenu{samples}.markup(),
       {attacks(samples), summary(findings, samples), schemes(findings, samples), trends(samples),
        speedups(samples), protection(samples), figures(samples), time_breakdown(samples),
        copy_launch_breakdown(samples), driver_activity(samples), timelines(samples),
        failures(samples), parameters(samples)},
       "All times are simulated." +
           (samples.versions.empty() ? "" : " Results of laegis " + join(samples.versions) + ".")});
}

} // namespace laegis

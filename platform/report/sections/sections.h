#pragma once

#include "platform/report/findings/groups.h"
#include "platform/report/html/page.h"

namespace laegis::report {

/// What the page comes to, in a sentence or two.
std::string answer(const Samples& samples);
/// A heading of the breakdown, for people.
std::string name_of_heading(const std::string& key);

Section summary(const Findings& findings, const Samples& samples);
/// What was injected, when, and what caught it.
Section attacks(const Samples& samples);
Section schemes(const Findings& findings, const Samples& samples);
/// Where the runs differ in what they promise.
Section protection(const Samples& samples);
/// Along each numeric axis.
Section trends(const Samples& samples);
/// Or times, where there is no baseline.
Section speedups(const Samples& samples);
Section time_breakdown(const Samples& samples);
/// For the runs that have explicit copies.
Section copy_launch_breakdown(const Samples& samples);
Section driver_activity(const Samples& samples);
Section timelines(const Samples& samples);
Section figures(const Samples& samples);
Section failures(const Samples& samples);
Section parameters(const Samples& samples);

} // namespace laegis::report

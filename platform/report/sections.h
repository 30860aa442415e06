#pragma once

#include "platform/report/groups.h"
#include "platform/report/html/page.h"

namespace laegis::report {

Section summary(const Findings& findings, const Samples& samples);
/// Where the runs differ in what they promise.
Section protection(const Samples& samples);
/// Or times, where there is no baseline.
Section speedups(const Samples& samples);
Section time_breakdown(const Samples& samples);
/// For the runs that have explicit copies.
Section copy_launch_breakdown(const Samples& samples);
Section driver_activity(const Samples& samples);
Section timelines(const Samples& samples);

} // namespace laegis::report

#pragma once

#include <string>

namespace laegis {

struct Findings;

/// A row for each run.
std::string results_csv(const Findings& findings);
/// A row for each case and each value of the axes other than the workload and the seed.
std::string summary_csv(const Findings& findings);
/// A row for each set of runs that differ only in their seed. Empty without such an axis.
std::string seeds_csv(const Findings& findings);

} // namespace laegis

#pragma once

#include "platform/study/study.h"

namespace laegis {

struct SweepOptions {
  std::optional<unsigned> at_once{}; // by default the cores, or whatever Slurm gives
  bool slurm = false;
};

/// Does the runs whose results are not in the folder `out`, and writes the tables and the report.
/// Nothing is written until every run has been checked. Notes and progress go to standard error.
Findings run_sweep(const Study& study, const std::filesystem::path& out,
                   const SweepOptions& options = {});

/// Checks all that a sweep would, and writes nothing. Returns the runs that it would do.
std::vector<std::size_t> rehearse_sweep(const Study& study, const std::filesystem::path& out,
                                        const SweepOptions& options = {});

} // namespace laegis

#include "platform/study/sweep.h"

#include "models/base/util/errors.h"
#include "platform/study/folder.h"
#include "platform/study/preflight.h"
#include "platform/study/progress_line.h"
#include "platform/study/slurm.h"

#include <fmt/format.h>

#include <iostream>

namespace laegis {
namespace {

using Runs = std::vector<std::size_t>;

Runs missing_runs(const Plan& plan, const StudyFolder& folder) {
  Runs runs;
  for (std::size_t run = 0; run < plan.links.size(); ++run) {
    if (!folder.has_result(plan.links[run].file)) {
      runs.push_back(run);
    }
  }
  return runs;
}

// Any trouble other than bad input is left for the run itself to meet and record.
void check(const Study& study, const Runs& runs, unsigned at_once) {
  ProgressLine progress{"checked", runs.size()};
  in_child_processes(
      runs.size(), at_once,
      [&](std::size_t i) {
        preflight(study.setup(runs[i]).config);
        return std::string{};
      },
      [&](std::size_t i, const ChildResult& answer) {
        if (answer.kind == ChildResult::Kind::bad_input) {
          throw InputError(fmt::format("{} (in the run {})", answer.text,
                                       label_of(study.plan().outline.runs[runs[i]])));
        }
        progress.advance();
      });
}

void run_locally(const Study& study, const Runs& runs, const StudyFolder& folder,
                 unsigned at_once) {
  ProgressLine progress{"finished", runs.size()};
  in_child_processes(
      runs.size(), at_once,
      [&](std::size_t i) { return to_text(run_in_this_process(study.setup(runs[i]))); },
      [&](std::size_t i, const ChildResult& answer) {
        folder.record(study.plan().links[runs[i]].file, answer);
        progress.advance();
      });
}

} // namespace

Runs rehearse_sweep(const Study& study, const std::filesystem::path& out,
                    const SweepOptions& options) {
  const StudyFolder folder{out};
  folder.check(study.plan());
  Runs runs = missing_runs(study.plan(), folder);
  const unsigned cores = available_cores();
  check(study, runs, options.slurm ? cores : options.at_once.value_or(cores));
  for (const std::string& note : study.notes()) {
    std::cerr << "note: " << note << '\n';
  }
  return runs;
}

Findings run_sweep(const Study& study, const std::filesystem::path& out,
                   const SweepOptions& options) {
  const Plan& plan = study.plan();
  StudyFolder folder{out};
  const auto slurm = options.slurm ? std::optional{Slurm{options.at_once}} : std::nullopt;
  rehearse_sweep(study, out, options);
  for (const std::string& note : folder.claim(plan)) {
    std::cerr << "note: " << note << '\n';
  }

  const Runs runs = missing_runs(plan, folder); // another sweep may have been here meanwhile
  for (const std::size_t run : runs) {
    folder.discard(plan.links[run].file);
  }
  std::cerr << fmt::format("runs: {} to do, {} already done\n", runs.size(),
                           study.size() - runs.size());
  if (!slurm) {
    run_locally(study, runs, folder, options.at_once.value_or(available_cores()));
  } else if (!runs.empty()) {
    ProgressLine progress{"Slurm has finished", runs.size()};
    slurm->run(study, runs, folder, [&](std::size_t done) { progress.show(done); });
  }
  Findings findings = folder.findings(plan);
  folder.write_tables(findings);
  return findings;
}

} // namespace laegis

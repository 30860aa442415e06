#include "platform/study/sweep.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/options.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/table.h"
#include "platform/report/findings/groups.h"
#include "platform/report/findings/warnings.h"
#include "platform/report/report.h"
#include "platform/study/folder.h"
#include "platform/study/slurm.h"

#include <fmt/format.h>

#include <iostream>

namespace laegis::cli {
namespace {

const std::string& required(const Arguments& arguments, const std::string& option,
                            std::string_view usage) {
  const auto given = arguments.options.find(option);
  if (arguments.subject.empty() || given == arguments.options.end() || given->second.empty()) {
    throw InputError(fmt::format("expected: laegis {}", usage));
  }
  return given->second;
}

std::string times(const std::optional<double>& speedup) {
  return speedup ? fmt::format("{:.2f}x", *speedup) : "-";
}

std::string times(const std::optional<Estimate>& speedup) {
  if (!speedup) {
    return "-";
  }
  return times(speedup->mean) +
         (speedup->interval ? fmt::format(" +/- {:.2f}", *speedup->interval) : "");
}

std::string summary_table(const Findings& findings) {
  const bool has_reference = std::ranges::any_of(findings.cases, [](const Findings::Case& each) {
    return each.reference_geomean || each.reference_max;
  });
  const LeftOut left_out{findings};
  std::vector<Row> rows;
  const auto add = [&](const Row& all) {
    Row& row = rows.emplace_back(has_reference ? Row{all.begin(), all.begin() + 5}
                                               : Row{all[0], all[1], all[3]});
    if (left_out.any()) {
      row.push_back(all[5]);
    }
    row.push_back(all[6]);
  };
  add({"case", "geomean", "reference", "max", "reference", left_out.in_words(), ""});
  for (const SummaryRow& row : summary_rows(findings)) {
    const Findings::Case& each = *row.of_case;
    add({row.label, times(row.geomean), times(each.reference_geomean), times(row.max),
         times(each.reference_max), times(row.like_for_like), each.fitted ? "fitted" : ""});
  }
  return fmt::format(
      "{}\nSpeedups are over {}.\n{}", table(rows, "lrrrrrr"), findings.baseline,
      left_out.any()
          ? fmt::format(
                "A geomean needs all of its runs. The column \"{}\" compares like with like.\n",
                left_out.in_words())
          : "");
}

constexpr std::size_t most_shown = 100;

using CellText = std::function<std::string(const laegis::report::Group&)>;

/// With the last dimension across. Nothing if they make no such table.
std::optional<std::string> grid_table(const laegis::report::Samples& samples,
                                      const std::string& meaning, const CellText& text_of) {
  using namespace laegis::report;
  constexpr std::size_t most_across = 12;
  if (samples.dimensions.size() < 2) {
    return std::nullopt;
  }
  const std::size_t across = samples.dimensions.size() - 1;
  const auto down = split(samples, everything(samples), dimensions_except(samples, across));
  const auto columns = split(samples, everything(samples), {across});
  if (down.size() > most_shown || columns.size() > most_across) {
    return std::nullopt;
  }
  std::vector<Row> rows{{samples.dimensions[across]}};
  for (const Group& column : columns) {
    rows.front().push_back(column.runs.front()->place[across]);
  }
  for (const Group& group : down) {
    Row& row = rows.emplace_back(Row{group.label});
    for (const Group& cell : split(samples, group, {across})) {
      row.push_back(text_of(cell));
    }
  }
  return fmt::format("{}\nEach figure is {}{}.\n", table(rows, "l" + std::string(most_across, 'r')),
                     meaning,
                     samples.left_out.seeds.empty() ? "" : ", " + samples.left_out.in_words());
}

/// Of each tenant's time, or else of the runs' common rate or their time.
std::string grid_tables(const Findings& findings) {
  using namespace laegis::report;
  const Samples samples{findings};
  const auto text = [](OptionalValue value, Unit unit) {
    return value ? figure_of(*value, unit) : "-";
  };
  std::vector<std::string> grids;
  for (const auto& tenant : member(findings.runs.front().result, "tenants").items()) {
    const auto time = [key = tenant.key() + ".time_ns"](const Sample& run) {
      return run.ok() ? laegis::report::milliseconds(run.number(key)) : std::nullopt;
    };
    if (const auto grid =
            grid_table(samples, "the time of '" + tenant.key() + "' in ms", [&](const Group& cell) {
              return text(cell.mean(time), Unit::milliseconds);
            })) {
      grids.push_back(*grid);
    }
  }
  if (!grids.empty()) {
    return join(grids, "\n");
  }
  const bool timed = samples.rate.empty();
  return grid_table(samples, timed ? "a time in ms" : samples.rate,
                    [&](const Group& cell) {
                      return timed ? text(cell.mean(time_of), Unit::milliseconds)
                                   : text(cell.mean(samples.rate), Unit::number);
                    })
      .value_or("");
}

/// For a study without a baseline.
std::string times_table(const Findings& findings) {
  if (std::string grids = grid_tables(findings); !grids.empty()) {
    return grids;
  }
  std::vector<Row> rows;
  for (const Findings::Run& run : findings.runs) {
    if (!run.result.is_null() && rows.size() < most_shown) {
      rows.push_back({label_of(run),
                      fmt::format("{:.3f} ms", run.result.at("time_ns").get<double>() / 1e6),
                      run.result.at("status").get<std::string>()});
      for (const auto& [name, tenant] : laegis::report::member(run.result, "tenants").items()) {
        rows.back().back() +=
            fmt::format("; {} {:.3f} ms", name, tenant.at("time_ns").get<double>() / 1e6);
      }
    }
  }
  return table(rows, "lrl") + (findings.runs.size() > most_shown ? "  ...\n\n" : "\n");
}

/// Gives the warnings, and names the first few runs that did not end as expected. True if there
/// are none of those.
bool report_failures(const Findings& findings) {
  for (const std::string& warning : warnings_of(findings)) {
    std::cerr << "warning: " << warning << '\n';
  }
  constexpr std::size_t most_named = 20;
  std::size_t failures = 0;
  for (const Findings::Run& run : findings.runs) {
    const std::string problem = problem_of(run);
    if (!problem.empty() && ++failures <= most_named) {
      std::cerr << fmt::format("{}: {}\n", label_of(run), problem);
    }
  }
  if (failures > 0) {
    std::cerr << fmt::format("{} of {} runs did not end as expected\n", failures,
                             findings.runs.size());
  }
  return failures == 0;
}

} // namespace

ExitStatus sweep(const Arguments& arguments) {
  const std::filesystem::path out = required(arguments, "out", "sweep STUDY --out DIR");
  const SweepOptions options{jobs_of(arguments), arguments.options.contains("slurm")};
  const Study study{load_study(arguments.subject), arguments.sets};
  if (arguments.options.contains("dry-run")) {
    const std::vector<std::size_t> runs = rehearse_sweep(study, out, options);
    for (const std::size_t run : runs) {
      std::cout << "  " << label_of(study.plan().outline.runs[run]) << '\n';
    }
    std::cout << fmt::format("runs: {} to do, {} already done. Nothing was written.\n", runs.size(),
                             study.size() - runs.size());
    return as_expected;
  }
  const Findings findings = run_sweep(study, out, options);

  std::cout << findings.title << (findings.description.empty() ? "" : ": ") << findings.description
            << "\n\n"
            << (findings.baseline.empty() ? times_table(findings) : summary_table(findings))
            << fmt::format("Every run is in {}, and the report is {}.\n",
                           (out / "results.csv").string(), (out / "report.html").string());
  return report_failures(findings) ? as_expected : not_as_expected;
}

ExitStatus report(const Arguments& arguments) {
  required(arguments, "html", "report DIR --html FILE");
  const Findings findings = StudyFolder{arguments.subject}.read();
  Outputs outputs{arguments, {"html"}};
  *outputs["html"] << html_report(findings);
  outputs.commit();
  report_failures(findings);
  return as_expected;
}

ExitStatus task(const Arguments& arguments) {
  run_slurm_task(arguments.subject);
  return as_expected;
}

} // namespace laegis::cli

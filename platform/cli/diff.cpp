#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/analysis/difference.h"
#include "platform/cli/commands.h"
#include "platform/cli/common/outputs.h"
#include "platform/cli/common/table.h"
#include "platform/report/findings/samples.h"
#include "platform/report/html/markup.h"

#include <fmt/format.h>

namespace laegis::cli {
namespace {

constexpr std::size_t most_listed = 40;

std::string value_text(const Json& value) {
  return value.is_null() ? "-" : laegis::report::shortened(laegis::report::text_in(value), 64);
}

double amount_in(const Json& change, const char* side) {
  return laegis::report::value_in(change[side]).value_or(0);
}

double growth_of(const Json& change) { return amount_in(change, "b") - amount_in(change, "a"); }

/// The names of `changes`, by `size`, the largest first.
std::vector<std::string> ranked(const Json& changes, double (*size)(const Json&)) {
  std::vector<std::string> names;
  for (const auto& [name, change] : changes.items()) {
    names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater{},
                           [&](const std::string& name) { return std::abs(size(changes[name])); });
  return names;
}

std::string limited(std::vector<Row> rows, std::string_view alignment,
                    std::size_t most = most_listed) {
  const std::size_t more = rows.size() - std::min(rows.size(), most + 1);
  rows.resize(rows.size() - more);
  return table(rows, alignment) +
         (more > 0 ? fmt::format("  and {} more, which --json gives\n", more) : "") + '\n';
}

std::string parameters_text(const Json& difference) {
  std::vector<Row> rows{{"parameter", "A", "B"}};
  for (const Json& each : difference["parameters"]) {
    rows.push_back({each["key"], value_text(each["a"]), value_text(each["b"]),
                    each["runs"] == difference["runs"]
                        ? ""
                        : fmt::format("in {} of {} runs", to_line(each["runs"]),
                                      to_line(difference["runs"]))});
  }
  const Json& compared = difference["rows"];
  const bool any_compared = std::any_of(compared.begin(), compared.end(),
                                        [](const Json& row) { return row["runs"] > 0; });
  const char* otherwise =
      any_compared ? "No parameter differs.\n\n" : "No run ended well on both sides.\n\n";
  return rows.size() == 1 ? otherwise : limited(rows, "llll");
}

Row time_row(const std::string& name, const Json& change) {
  return {name, fmt::format("{:.3f}", amount_in(change, "a") / 1e6),
          fmt::format("{:.3f}", amount_in(change, "b") / 1e6),
          fmt::format("{:+.3f}", growth_of(change) / 1e6)};
}

std::string one_run_text(const Json& row) {
  constexpr std::size_t most_counters = 12;
  std::vector<Row> times{{"time, ms", "A", "B", "change"}};
  for (const std::string& part : ranked(row["breakdown_ns"], growth_of)) {
    times.push_back(time_row(part, row["breakdown_ns"][part]));
  }
  times.push_back(time_row("total", row["time_ns"]));
  for (const auto& [name, change] : laegis::report::member(row, "tenants").items()) {
    times.push_back(time_row("tenant " + name, change));
  }
  const auto share = [](const Json& change) {
    return growth_of(change) / std::max({amount_in(change, "a"), amount_in(change, "b"), 1.0});
  };
  std::vector<Row> counters{{"counter", "A", "B"}};
  for (const std::string& name : ranked(row["counters"], share)) {
    const Json& change = row["counters"][name];
    if (growth_of(change) != 0) {
      counters.push_back({name, value_text(change["a"]), value_text(change["b"])});
    }
  }
  return limited(times, "lrrr") +
         (counters.size() > 1 ? limited(counters, "lrr", most_counters) : "") +
         fmt::format("B takes {:.3f} times as long as A.\n", row["time_ratio"].get<double>());
}

std::string rows_text(const Json& rows) {
  constexpr std::size_t most_parts = 3;
  std::vector<Row> lines{{"row", "runs", "B / A", "where the time moved, ms"}};
  for (const Json& row : rows) {
    if (!row.contains("time_ratio")) {
      continue;
    }
    std::vector<std::string> parts = ranked(row["breakdown_ns"], growth_of);
    std::erase_if(parts, [&](const std::string& part) {
      return std::abs(growth_of(row["breakdown_ns"][part])) < 500; // it would show as 0.000
    });
    parts.resize(std::min(parts.size(), most_parts));
    for (std::string& part : parts) {
      part += fmt::format(" {:+.3f}", growth_of(row["breakdown_ns"][part]) / 1e6);
    }
    lines.push_back({row["label"] == "" ? "all" : row["label"], to_line(row["runs"]),
                     fmt::format("{:.3f}", row["time_ratio"].get<double>()), join(parts)});
  }
  return lines.size() == 1
             ? ""
             : limited(lines, "lrrl") + "B / A is the geometric mean of the runs' ratios of time, "
                                        "and the moves are their sums.\n";
}

std::string left_out_text(const Json& difference) {
  std::vector<Row> rows{{"not compared", ""}};
  for (const Json& row : difference["rows"]) {
    for (const Json& run : row["left_out"]) {
      rows.push_back({run["run"],
                      fmt::format("{} in A, {} in B", value_text(run["a"]), value_text(run["b"]))});
    }
  }
  for (const auto& [field, words] :
       {std::pair{"only_in_a", "only in A"}, {"only_in_b", "only in B"}}) {
    for (const Json& label : difference[field]) {
      rows.push_back({label, words});
    }
  }
  return rows.size() == 1 ? "" : limited(rows, "ll");
}

} // namespace

ExitStatus diff(const Arguments& arguments) {
  if (arguments.second.empty()) {
    throw InputError("expected: laegis diff A B, with two results or two sweeps' folders");
  }
  const Json difference = difference_of(arguments.subject, arguments.second);
  Outputs outputs{arguments, {"json"}};
  if (std::ostream* json = outputs["json"]) {
    *json << to_text(difference);
  }
  outputs.commit();
  const Json& rows = difference["rows"];
  const bool is_one_run = difference["runs"] == 1 && rows.front().contains("time_ratio");
  outputs.summary_stream() << fmt::format("A is {}, and B is {}.\n\n", arguments.subject,
                                          arguments.second)
                           << parameters_text(difference) << left_out_text(difference)
                           << (is_one_run ? one_run_text(rows.front()) : rows_text(rows));
  return as_expected;
}

} // namespace laegis::cli

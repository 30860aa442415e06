#include "platform/cli/common/summary.h"

#include "platform/cli/common/table.h"
#include "platform/scenario/instances.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <deque>
#include <sstream>

namespace laegis::cli {
namespace {

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : to_line(value);
}

std::string milliseconds(double ns) { return fmt::format("{:.3f}", ns / 1e6); }

std::string heading(const Json& config) {
  std::string text = text_of(config.at("workload.model"));
  if (const Count tenants = config.value("tenant.count", Count{0}); tenants > 0) {
    text = fmt::format("{} tenant{}", tenants, tenants > 1 ? "s" : "");
  } else if (config.value("workload.n", Count{0}) != 0) {
    text += " with n = " + text_of(config["workload.n"]);
  } else if (config.contains("workload.footprint")) {
    text += " of " + text_of(config["workload.footprint"]);
  } else if (config.contains("workload.program")) {
    const std::string arguments = config.value("workload.arguments", "");
    text = std::filesystem::path{text_of(config["workload.program"])}.filename().string() +
           (arguments.empty() ? "" : " " + arguments);
  } else if (config.contains("workload.api_trace")) {
    text +=
        " of " + std::filesystem::path{text_of(config["workload.api_trace"])}.filename().string();
  }
  text += " on " + text_of(config.at("preset"));
  if (const Count gpus = config.value("gpu.count", Count{1}); gpus > 1) {
    text += fmt::format(" with {} GPUs ({})", gpus, text_of(config.at("peer.model")));
  }
  if (const std::string limit = config.value("driver.memory_limit", "100%"); limit != "100%") {
    text += ", GPU memory limited to " + limit;
  }
  return text + (config.at("data") == "real" ? ", real data" : ", timing only");
}

std::string verdict(const Json& result) {
  if (result.at("status") != "ok") {
    return text_of(result["status"]) + (ended_as_expected(result) ? ", as expected" : "");
  }
  const std::string expected = text_of(result.at("config").at("expect"));
  const char* unverified = result.contains("program") ? "exit status 0" : "output not checked";
  return (result.at("verified") == true ? "output verified" : unverified) +
         (expected == "ok" ? "" : ", but " + expected + " was expected");
}

/// Over all GPUs and tenants.
Count total_of(const Json& counters, std::string_view plain) {
  Count total = 0;
  for (const auto& [name, value] : counters.items()) {
    total += std::ranges::count(plain_names_of(name), plain) > 0 ? value.get<Count>() : 0;
  }
  return total;
}

std::string activity(const Json& counters) {
  const auto items = counters.items();
  if (std::none_of(items.begin(), items.end(), [](const auto& each) {
        return each.key().ends_with("driver.batches"); // a driver need not count anything
      })) {
    return "";
  }
  const auto count = [&](const char* name) { return total_of(counters, name); };
  std::string text;
  if (count("driver.batches") > 0 || count("runtime.copies") == 0) {
    text = fmt::format("{} fault batches; {} pages to the GPU and {} back; {} evictions\n",
                       count("driver.batches"), count("driver.pages_h2d"),
                       count("driver.pages_d2h"), count("driver.evictions"));
  }
  if (count("gpu.gsp.entries") > 0) {
    text += fmt::format("{} raw fault entries relayed by the GSP, in {} messages\n",
                        count("gpu.gsp.entries"), count("gpu.gsp.messages"));
  }
  if (count("driver.preencrypted") > 0) {
    text += fmt::format("{} pages encrypted ahead of need: {} used, {} wasted\n",
                        count("driver.preencrypted"), count("driver.preencrypted_used"),
                        count("driver.preencrypted_wasted"));
  }
  return text;
}

bool has_copies(const Json& result) {
  return total_of(result.at("counters"), "runtime.copies") > 0;
}

const Row copy_launch_heading{"copies", "launch", "execution", "other", "alpha", "beta", "KLR"};

Row copy_launch_row(Row row, const Json& result) {
  const Json& parts = result.at("four_parts");
  for (const char* time : {"copies_ns", "launch_ns", "execution_ns", "other_ns"}) {
    row.push_back(milliseconds(parts.at(time)));
  }
  for (const char* ratio : {"alpha", "beta", "klr"}) {
    row.push_back(fmt::format("{:.2f}", parts.at(ratio).get<double>()));
  }
  return row;
}

constexpr std::string_view copy_launch_legend =
    "The time is (1 - alpha) copies + launch + (1 - beta) execution + other, in ms.\n"
    "KLR is the ratio of kernel time to launch time.\n\n";

std::string copy_launch_of(const Json& result) {
  return has_copies(result)
             ? fmt::format("{}\n{}",
                           table({copy_launch_heading, copy_launch_row({}, result)}, "rrrrrrr"),
                           copy_launch_legend)
             : "";
}

/// A column for each run. A figure in words gets a line of its own.
std::string figures_of(const Json& runs) {
  Json by_name = Json::object();
  Row schemes{""};
  for (const auto& [scheme, run] : runs.items()) {
    schemes.push_back(scheme);
    const Json figures = run.value("figures", Json::object());
    for (const auto& [name, value] : figures.items()) {
      by_name[name][scheme] = value;
    }
  }
  std::vector<Row> rows{schemes};
  std::string words;
  for (const auto& [name, values] : by_name.items()) {
    if (values.front().is_string()) {
      words += fmt::format("{}: {}\n", name, text_of(values.front()));
      continue;
    }
    const bool is_time = name.ends_with("_ns");
    Row& row = rows.emplace_back(Row{is_time ? name.substr(0, name.size() - 3) + ", ms" : name});
    for (const auto& [scheme, run] : runs.items()) {
      const Json value = values.value(scheme, Json("-"));
      row.push_back(is_time && value.is_number() ? milliseconds(value) : text_of(value));
    }
  }
  return by_name.empty() ? "" : table(rows, "l" + std::string(runs.size(), 'r')) + words + "\n";
}

/// The end of it, since that is where a program gives its verdict.
std::string output_of(const Json& result, const std::string& program = "The program") {
  constexpr std::size_t most_lines = 20;
  constexpr std::size_t most_columns = 200;
  std::istringstream output{result.value("program", Json::object()).value("output", "")};
  std::deque<std::string> lines;
  bool is_cut = false;
  for (std::string line; std::getline(output, line);) {
    is_cut = is_cut || line.size() > most_columns || lines.size() == most_lines;
    lines.push_back(fmt::format("  | {:.{}}\n", line, most_columns));
    lines.erase(lines.begin(), lines.end() - static_cast<int>(std::min(lines.size(), most_lines)));
  }
  return lines.empty() ? ""
                       : fmt::format("{} printed{}:\n{}\n", program,
                                     is_cut ? " (--json has more)" : "", fmt::join(lines, ""));
}

std::string outputs_of(const Json& result) {
  const Json tenants = result.value("tenants", Json::object());
  std::string text = tenants.empty() ? output_of(result) : "";
  for (const auto& [name, tenant] : tenants.items()) {
    text += output_of(tenant, "The program of '" + name + "'");
  }
  return text;
}

std::string injections_of(const Json& result) {
  std::string text;
  for (const Json& each : result.value("injections", Json::array())) {
    text += fmt::format("injection ({}, {}): {}\n", text_of(each.at("kind")),
                        text_of(each.at("target")), text_of(each.at("outcome")));
  }
  return text;
}

std::string failure_of(const Json& result) {
  if (!result.contains("failure")) {
    return "";
  }
  const Json& failure = result["failure"];
  std::vector<Row> rows;
  for (const char* end : {"sender", "receiver"}) {
    if (!failure.at(end).is_null()) {
      rows.push_back(
          {end, fmt::format("nonce {}, key generation {}", text_of(failure[end].at("nonce")),
                            text_of(failure[end].at("key_generation")))});
    }
  }
  for (const Json& event : failure.at("events")) {
    rows.push_back({milliseconds(event.at("time_ns")) + " ms", text_of(event.at("event"))});
  }
  const Count batches = failure.at("batch");
  return fmt::format(
      "{}\n(at {} ms{})\n{}", text_of(result.at("message")), milliseconds(failure.at("time_ns")),
      batches > 0 ? fmt::format(", after {} batches had begun", batches) : "", table(rows, "rl"));
}

/// A part of the breakdown, and its column's title.
using Columns = std::vector<std::pair<const char*, const char*>>;

Columns columns_for(const Json& runs) {
  Columns columns{{"kernel", "kernel"},
                  {"fault_handling", "faults"},
                  {"cpu_crypto", "encryption"},
                  {"link", "link"}};
  if (std::ranges::any_of(runs,
                          [](const Json& run) { return run["breakdown_ns"].at("relay") > 0; })) {
    columns.insert(columns.begin() + 2, {"relay", "relay"});
  }
  return columns;
}

Row comparison_row(const std::string& scheme, const Json& run, const Json& reference,
                   const Columns& columns) {
  const double time = run.at("time_ns");
  const bool comparable = run["status"] == "ok" && reference["status"] == "ok" && time > 0;
  Row row{scheme, milliseconds(time),
          comparable ? fmt::format("{:.2f}x", reference.at("time_ns").get<double>() / time) : "-"};
  double rest = time;
  for (const auto& [part, title] : columns) {
    const double ns = run.at("breakdown_ns").at(part);
    row.push_back(milliseconds(ns));
    rest -= ns;
  }
  row.push_back(milliseconds(rest));
  row.push_back(verdict(run));
  return row;
}

} // namespace

std::string summarise(const Json& result) {
  const double time = result.at("time_ns");
  std::vector<Row> rows;
  for (const auto& [part, ns] : result.at("breakdown_ns").items()) {
    if (ns > 0) {
      rows.push_back(
          {part, milliseconds(ns) + " ms", fmt::format("{:.1f}%", 100 * ns.get<double>() / time)});
    }
  }
  rows.push_back({"total", milliseconds(time) + " ms"});
  return fmt::format("{}, under {}\n\n{}\n{}{}{}\n{}", heading(result.at("config")),
                     text_of(result["config"].at("scheme")), table(rows, "lrr"),
                     copy_launch_of(result) + outputs_of(result) +
                         figures_of({{text_of(result["config"]["scheme"]), result}}) +
                         activity(result.at("counters")),
                     injections_of(result), verdict(result), failure_of(result));
}

std::string summarise(const Json& comparison, const std::vector<Setup>& setups) {
  const std::string reference = comparison.at("reference");
  const Json& runs = comparison.at("runs");
  const Columns columns = columns_for(runs);
  std::vector<Row> rows{{"scheme", "time", "speedup"}};
  for (const auto& [part, title] : columns) {
    rows[0].emplace_back(title);
  }
  rows[0].emplace_back("other");
  std::vector<Row> parts{copy_launch_heading};
  parts[0].insert(parts[0].begin(), "scheme");
  std::vector<Row> legend;
  std::string messages;
  for (const Setup& setup : setups) {
    const std::string& scheme = setup.scheme.name;
    const Json& run = runs.at(scheme);
    rows.push_back(comparison_row(scheme, run, runs.at(reference), columns));
    parts.push_back(copy_launch_row({scheme}, run));
    legend.push_back({scheme, setup.scheme.description});
    if (const std::string message = run.at("message"); !message.empty()) {
      messages += fmt::format("\n{}: {}\n", scheme, message);
    }
  }
  return fmt::format("{}\n\n{}\nTimes are simulated milliseconds, and speedup is over {}. The "
                     "columns from\n\"kernel\" on divide the time by what the run was waiting "
                     "for.\n\n{}{}",
                     heading(runs.at(reference).at("config")),
                     table(rows, "l" + std::string(columns.size() + 3, 'r') + "l"), reference,
                     (has_copies(runs.at(reference))
                          ? fmt::format("{}\n{}", table(parts, "lrrrrrrr"), copy_launch_legend)
                          : "") +
                         figures_of(runs) + table(legend, "ll"),
                     messages);
}

} // namespace laegis::cli

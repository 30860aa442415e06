#include "platform/study/tables.h"

#include "models/base/util/text.h"
#include "platform/report/findings/means.h"

#include <csv.h>
#include <fmt/format.h>

namespace laegis {
namespace {

class Csv {
public:
  /// Text stays text: an apostrophe keeps a spreadsheet from taking it for a formula.
  void text(std::string cell) {
    const std::size_t first = cell.find_first_not_of(" \t\r\n");
    if (cell.find_first_of("\t\r") == 0 ||
        (first != std::string::npos && cell.find_first_of("=+-@") == first)) {
      cell.insert(0, "'");
    }
    if (cell.find_first_of(",;\" \t\r\n") != std::string::npos) {
      std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
      csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
      cell = std::move(quoted);
    }
    add(cell);
  }

  void texts(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
      text(cell);
    }
  }

  void number(const std::optional<double>& value) { add(value ? fmt::format("{}", *value) : ""); }

  void member(const Json& object, const std::string& key) {
    const auto found = object.find(key);
    if (found != object.end() && found->is_string()) {
      text(found->get<std::string>());
    } else {
      add(found != object.end() && found->is_number() ? found->dump() : "");
    }
  }

  void end_row() { text_.back() = '\n'; }
  std::string finish() { return std::move(text_); }

private:
  void add(const std::string& cell) { text_ += cell + ','; }

  std::string text_;
};

const Json& part_of(const Findings::Run& run, const char* part) {
  static const Json nothing;
  return run.result.contains(part) ? run.result.at(part) : nothing;
}

/// The keys that any run has under `part`, in the order in which they first appear.
std::vector<std::string> keys_of(const Findings& findings, const char* part) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  for (const Findings::Run& run : findings.runs) {
    for (const auto& item : part_of(run, part).items()) {
      if (seen.insert(item.key()).second) {
        keys.push_back(item.key());
      }
    }
  }
  return keys;
}

/// Two cells, which are empty unless every one of the `wanted` samples is there.
void add_estimate(Csv& csv, const std::vector<double>& samples, std::size_t wanted) {
  const auto found = samples.size() == wanted ? std::optional{estimate(samples)} : std::nullopt;
  csv.number(found ? std::optional{found->mean} : std::nullopt);
  csv.number(found ? found->interval : std::nullopt);
}

} // namespace

std::string results_csv(const Findings& findings) {
  std::vector<std::pair<const char*, std::string>> members;
  for (const char* part : {"breakdown_ns", "four_parts"}) {
    for (const std::string& key : keys_of(findings, part)) {
      members.emplace_back(part, key);
    }
  }
  std::vector<std::string> counters = keys_of(findings, "counters");
  std::ranges::sort(counters);
  const std::vector<std::string> figures = keys_of(findings, "figures");

  Csv csv;
  csv.text("case");
  csv.texts(findings.axes);
  csv.texts({"status", "time_ns", "speedup"});
  for (const auto& [part, key] : members) {
    csv.text(fmt::format("{}.{}", part, key));
  }
  csv.texts(counters);
  for (const std::string& figure : figures) {
    csv.text("figures." + figure);
  }
  csv.text("message");
  csv.end_row();

  for (const Findings::Run& run : findings.runs) {
    const bool failed = run.result.is_null();
    csv.text(run.case_name);
    csv.texts(run.axis_values);
    csv.text(failed ? "failed" : run.result.at("status").get<std::string>());
    csv.member(run.result, "time_ns");
    csv.number(run.speedup);
    for (const auto& [part, key] : members) {
      csv.member(part_of(run, part), key);
    }
    for (const std::string& counter : counters) {
      csv.member(part_of(run, "counters"), counter);
    }
    for (const std::string& figure : figures) {
      csv.member(part_of(run, "figures"), figure);
    }
    csv.text(failed ? run.error : run.result.at("message").get<std::string>());
    csv.end_row();
  }
  return csv.finish();
}

std::string summary_csv(const Findings& findings) {
  std::vector<std::string> axes = findings.axes;
  std::erase_if(axes, [&](const std::string& axis) { return findings.is_averaged(axis); });
  const LeftOut left_out{findings};
  const auto mean = [](const std::optional<Estimate>& found) {
    return found ? std::optional{found->mean} : std::nullopt;
  };

  Csv csv;
  csv.texts({"case", "geomean", "max", "reference_geomean", "reference_max", "interval"});
  csv.texts(axes);
  csv.texts({"fitted", "like_for_like", "left_out"});
  csv.end_row();
  for (const SummaryRow& row : summary_rows(findings)) {
    const Findings::Case& of_case = *row.of_case;
    csv.text(of_case.name);
    for (const auto& value :
         {mean(row.geomean), row.max, of_case.reference_geomean, of_case.reference_max,
          row.geomean ? row.geomean->interval : std::nullopt}) {
      csv.number(value);
    }
    for (const std::string& axis : axes) {
      csv.text(findings.value_of(*row.first, axis));
    }
    csv.text(of_case.fitted ? "true" : "false");
    csv.number(mean(row.like_for_like));
    std::vector<std::string> names{left_out.workloads.begin(), left_out.workloads.end()};
    for (const std::string& seed : left_out.seeds) {
      names.push_back("seed " + seed);
    }
    csv.text(join(names));
    csv.end_row();
  }
  return csv.finish();
}

std::string seeds_csv(const Findings& findings) {
  const std::optional<std::size_t> seed = findings.axis(seed_axis);
  if (!seed) {
    return "";
  }
  const auto cells = [&](const std::string& name, std::vector<std::string> values) {
    values.erase(values.begin() + static_cast<std::ptrdiff_t>(*seed));
    values.insert(values.begin(), name);
    return values;
  };
  struct Samples {
    std::size_t seeds = 0;
    std::vector<double> times;
    std::vector<double> speedups;
  };
  std::map<std::vector<std::string>, Samples> points;
  std::vector<decltype(points)::iterator> in_order;
  for (const Findings::Run& run : findings.runs) {
    const auto point = points.try_emplace(cells(run.case_name, run.axis_values)).first;
    Samples& samples = point->second;
    if (++samples.seeds == 1) {
      in_order.push_back(point);
    }
    if (part_of(run, "status") == "ok") {
      samples.times.push_back(run.result.at("time_ns"));
    }
    if (run.speedup) {
      samples.speedups.push_back(*run.speedup);
    }
  }

  Csv csv;
  csv.texts(cells("case", findings.axes));
  csv.texts({"seeds", "time_ns", "time_ns_interval", "speedup", "speedup_interval"});
  csv.end_row();
  for (const auto& point : in_order) {
    const auto& [names, samples] = *point;
    csv.texts(names);
    csv.text(std::to_string(samples.seeds));
    add_estimate(csv, samples.times, samples.seeds);
    add_estimate(csv, samples.speedups, samples.seeds);
    csv.end_row();
  }
  return csv.finish();
}

} // namespace laegis

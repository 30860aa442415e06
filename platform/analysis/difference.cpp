#include "platform/analysis/difference.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/report/findings/samples.h"
#include "platform/scenario/stored_result.h"
#include "platform/study/folder.h"

#include <fmt/format.h>

namespace laegis {
namespace {

using report::member;

struct Side {
  const char* kind;
  Findings findings;
};

Side read_side(const std::filesystem::path& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    return {"a sweep", StudyFolder{path}.read()};
  }
  const Json file = read_results(path);
  if (file.contains("runs")) {
    return {"a comparison", findings_by_scheme(file["runs"], "")};
  }
  return {"a result", findings_by_scheme({{"", file}}, "")};
}

struct RunPair {
  const Findings::Run* a;
  const Findings::Run* b;
};

/// Each member of the object `part` that differs, as {"a", "b"}, with null for what one lacks.
Json changes_in(const Json& a, const Json& b) {
  Json changes = Json::object();
  for (const Json* side : {&a, &b}) {
    for (const auto& [key, value] : side->items()) {
      if (member(a, key) != member(b, key)) {
        changes[key] = {{"a", member(a, key)}, {"b", member(b, key)}};
      }
    }
  }
  return changes;
}

/// All that decided the run. A file counts by its contents.
Json decisive_in(const Json& result) {
  Json all = result.at("config");
  for (const Json& input : member(result, "inputs")) {
    const std::filesystem::path path = report::text_in(member(input, "path"));
    all["contents of " + path.filename().string()] = member(input, "sha256");
  }
  for (const auto& [index, each] : member(result, "injections").items()) {
    all["injection " + index] =
        fmt::format("{} {} {}", report::text_in(member(each, "kind")),
                    report::text_in(member(each, "target")), report::text_in(member(each, "nth")));
  }
  all["version"] = member(result, "version");
  return all;
}

void accumulate(Json& sums, const Json& result) {
  const auto add = [](Json& sum, const Json& more) {
    sum = (sum.is_null() ? 0 : sum.get<std::uint64_t>()) +
          (more.is_number_unsigned() ? more.get<std::uint64_t>() : 0);
  };
  add(sums["time_ns"], result.at("time_ns"));
  for (const char* part : {"breakdown_ns", "counters"}) {
    for (const auto& [key, value] : result.at(part).items()) {
      add(sums[part][key], value);
    }
  }
  for (const auto& [name, tenant] : member(result, "tenants").items()) {
    add(sums["tenants"][name], member(tenant, "time_ns"));
  }
}

/// Of runs that differ only in workload and seed. Its times are of those that ended ok on both
/// sides.
Json row_json(const std::string& label, const std::vector<RunPair>& pairs) {
  ValuesBySeed ratios;
  std::array<Json, 2> sums{Json::object(), Json::object()};
  Json left_out = Json::array();
  std::size_t compared = 0;
  for (const auto& [a, b] : pairs) {
    const double before = a->time_ns().value_or(0);
    const double after = b->time_ns().value_or(0);
    if (before == 0 || after == 0) {
      const auto status = [](const Findings::Run* run) {
        return run->result.is_null() ? Json("no result") : run->result.at("status");
      };
      left_out.push_back({{"run", label_of(*a)}, {"a", status(a)}, {"b", status(b)}});
      continue;
    }
    ++compared;
    ratios[""].push_back(after / before);
    accumulate(sums[0], a->result);
    accumulate(sums[1], b->result);
  }
  Json row{{"label", label}, {"runs", compared}};
  if (const std::optional<Estimate> ratio = geomean_of(ratios)) {
    row["time_ratio"] = ratio->mean;
    row["time_ns"] = {{"a", sums[0]["time_ns"]}, {"b", sums[1]["time_ns"]}};
    for (const char* part : {"breakdown_ns", "counters"}) {
      row[part] = changes_in(sums[0][part], sums[1][part]);
    }
    if (sums[0].contains("tenants") || sums[1].contains("tenants")) {
      row["tenants"] = changes_in(sums[0]["tenants"], sums[1]["tenants"]);
    }
  }
  row["left_out"] = left_out;
  return row;
}

/// Each distinct change once, with how many pairs of runs have it.
Json parameters_json(const std::vector<RunPair>& pairs) {
  std::map<std::pair<std::string, std::string>, Json> changes;
  for (const auto& [a, b] : pairs) {
    if (a->result.is_null() || b->result.is_null()) {
      continue;
    }
    const Json found = changes_in(decisive_in(a->result), decisive_in(b->result));
    for (const auto& [key, change] : found.items()) {
      Json& entry =
          changes
              .try_emplace({key, to_line(change)},
                           Json{{"key", key}, {"a", change["a"]}, {"b", change["b"]}, {"runs", 0}})
              .first->second;
      entry["runs"] = entry["runs"].get<std::size_t>() + 1;
    }
  }
  Json all = Json::array();
  for (auto& [place, entry] : changes) {
    all.push_back(std::move(entry));
  }
  return all;
}

/// Runs are matched by case and by the axes that vary. An axis of one value is only a parameter.
class Matching {
public:
  Matching(const Findings& a, const Findings& b) {
    for (const Findings* side : {&a, &b}) {
      for (std::size_t axis = 0; axis < side->axes.size(); ++axis) {
        if (side->varies(axis) && std::ranges::count(axes_, side->axes[axis]) == 0) {
          axes_.push_back(side->axes[axis]);
        }
      }
    }
  }

  std::vector<std::string> place_of(const Findings& side, const Findings::Run& run) const {
    std::vector<std::string> place{run.case_name};
    for (const std::string& axis : axes_) {
      place.push_back(normalised(
          side.axis(axis) ? side.value_of(run, axis)
                          : report::text_in(member(member(run.result, "config"), axis))));
    }
    return place;
  }

  std::string row_of(const Findings& side, const Findings::Run& run) const {
    std::vector<std::string> words;
    if (!run.case_name.empty()) {
      words.push_back(run.case_name);
    }
    for (const std::string& axis : axes_) {
      if (axis != workload_axis && axis != seed_axis && side.axis(axis)) {
        words.push_back(label_value(axis, side.value_of(run, axis), axes_));
      }
    }
    return join(words);
  }

private:
  std::vector<std::string> axes_;
};

} // namespace

Json difference_of(const std::filesystem::path& a, const std::filesystem::path& b) {
  const Side one = read_side(a);
  const Side other = read_side(b);
  if (std::string_view{one.kind} != other.kind) {
    throw InputError(fmt::format("{} is {} and {} is {}; give two of a kind", a.string(), one.kind,
                                 b.string(), other.kind));
  }
  const Matching matching{one.findings, other.findings};
  std::map<std::vector<std::string>, const Findings::Run*> unmatched;
  for (const Findings::Run& run : other.findings.runs) {
    unmatched.emplace(matching.place_of(other.findings, run), &run);
  }
  Json only_in_a = Json::array();
  std::vector<RunPair> pairs;
  std::vector<std::string> labels;
  std::map<std::string, std::vector<RunPair>> rows;
  for (const Findings::Run& run : one.findings.runs) {
    const auto twin = unmatched.extract(matching.place_of(one.findings, run));
    if (!twin) {
      only_in_a.push_back(label_of(run));
      continue;
    }
    const std::string label = matching.row_of(one.findings, run);
    if (!rows.contains(label)) {
      labels.push_back(label);
    }
    rows[label].push_back(pairs.emplace_back(RunPair{&run, twin.mapped()}));
  }
  if (pairs.empty()) {
    throw InputError(fmt::format(
        "{} and {} have no run with the same case and axis values, such as '{}'", a.string(),
        b.string(), only_in_a.empty() ? "" : report::text_in(only_in_a.front())));
  }
  Json difference{{"a", a.string()},           {"b", b.string()},
                  {"runs", pairs.size()},      {"parameters", parameters_json(pairs)},
                  {"rows", Json::array()},     {"only_in_a", only_in_a},
                  {"only_in_b", Json::array()}};
  for (const std::string& label : labels) {
    difference["rows"].push_back(row_json(label, rows[label]));
  }
  for (const auto& [place, run] : unmatched) {
    difference["only_in_b"].push_back(label_of(*run));
  }
  return difference;
}

} // namespace laegis

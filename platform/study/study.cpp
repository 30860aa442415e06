#include "platform/study/study.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/scenario/plugins.h"
#include "platform/study/identity.h"

#include <fmt/format.h>

namespace laegis {
namespace {

using Axis = StudyDefinition::Axis;
using Case = StudyDefinition::Case;

[[noreturn]] void refuse(const Setting& setting, std::string_view cause) {
  throw InputError(fmt::format("{}: {}: {}", setting.place, setting.key, cause));
}

/// Equal values have equal spellings. A wrong value is left for Config to refuse.
std::string spelling_of(const Setting& setting) {
  const std::vector<const Declaration*> all = Registry::instance().declarations();
  if (const auto found = std::ranges::find(all, setting.key, &Declaration::key);
      found != all.end()) {
    try {
      return parse_value((*found)->kind, setting.text).text;
    } catch (const InputError&) {
      return setting.text;
    }
  }
  return normalised(setting.text).ends_with(".toml") ? setting.text : normalised(setting.text);
}

Scenario scenario_of(const StudyDefinition& study) {
  if (!study.scenario) {
    return Scenario{};
  }
  try {
    Scenario scenario{study.scenario->text, {}, study.scenario->folder};
    if (!scenario.earlier_result().empty()) {
      throw InputError("a result sets every key, so a study cannot vary it; start from a scenario");
    }
    return scenario;
  } catch (const InputError& error) {
    refuse(*study.scenario, error.what());
  }
}

void check_no_case_sets(const Setting& setting, const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    const auto twin = std::ranges::find(each.settings, setting.key, &Setting::key);
    if (twin != each.settings.end()) {
      refuse(setting,
             fmt::format("the case '{}' also sets this key, at {}", each.name, twin->place));
    }
  }
}

void check_distinct(const Axis& axis) {
  std::set<std::string> seen;
  for (const Setting& value : axis.values) {
    if (!seen.insert(spelling_of(value)).second) {
      refuse(value, fmt::format("'{}' is on the axis twice", value.text));
    }
  }
}

/// The index of the name that `wanted` gives as a value of `key`.
std::size_t choose(const Setting& wanted, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, spelling_of(wanted), [&](const std::string& name) {
    return spelling_of({wanted.key, name});
  });
  if (found == names.end()) {
    refuse(wanted, unknown_choice("baseline", wanted.text, names));
  }
  return static_cast<std::size_t>(found - names.begin());
}

template <class Items, class Member>
std::vector<std::string> each_of(const Items& items, Member member) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), [&](const auto& item) { return item.*member; });
  return texts;
}

} // namespace

Study::Study(StudyDefinition definition, const std::vector<std::string>& sets)
    : definition_(std::move(definition)), shared_(scenario_of(definition_)) {
  for (const LocatedSetting& setting : definition_.settings) {
    shared_.add(setting);
  }
  for (const std::string& assignment : sets) {
    apply(parse_assignment(assignment));
  }
  check_dimensions();

  Findings& outline = plan_.outline;
  plan_.identity = definition_.identity;
  outline.title = definition_.name;
  outline.description = definition_.description;
  outline.axes = each_of(definition_.axes, &Axis::key);
  for (const Case& each : definition_.cases) {
    outline.cases.push_back({each.name, each.reference_geomean, each.reference_max, each.fitted});
  }
  locate_baseline();
  const std::size_t plugins = loaded_plugins().size();
  for (std::size_t run = 0; point_of(run).front() < extent_.front(); ++run) {
    add_run(run);
  }
  // A case's scheme has loaded a plug-in, which the runs before it will list as well.
  for (std::size_t run = 0; loaded_plugins().size() != plugins && run < size(); ++run) {
    plan_.links[run].file = result_file_name(label_of(outline.runs[run]), setup(run));
  }
}

void Study::apply(const Setting& assignment) {
  check_no_case_sets(assignment, definition_.cases);
  const auto axis = std::ranges::find(definition_.axes, assignment.key, &Axis::key);
  if (axis != definition_.axes.end()) {
    axis->values = {LocatedSetting{assignment}};
  } else {
    shared_.add({assignment});
    shared_.vary(assignment.key);
  }
}

void Study::check_dimensions() {
  std::size_t runs = extent_.emplace_back(std::max<std::size_t>(definition_.cases.size(), 1));
  for (const Axis& axis : definition_.axes) {
    runs *= extent_.emplace_back(axis.values.size());
    if (runs > run_limit) {
      refuse(axis.values.front(),
             fmt::format("this axis takes the study past the limit of {} runs", run_limit));
    }
  }
  for (const Axis& axis : definition_.axes) {
    check_distinct(axis);
    check_no_case_sets(axis.values.front(), definition_.cases);
    if (axis.key == "scheme") {
      shared_.check_comparable(axis.values);
    }
    shared_.vary(axis.key);
  }
  for (const Case& each : definition_.cases) {
    for (const Setting& setting : each.settings) {
      shared_.vary(setting.key);
    }
  }
}

void Study::locate_baseline() {
  std::vector<std::string> dimensions = plan_.outline.axes;
  dimensions.insert(dimensions.begin(), "case");
  std::vector<std::string> words;
  for (const Setting& wanted : definition_.baseline) {
    const auto found = std::ranges::find(dimensions, wanted.key);
    if (found == dimensions.end()) {
      refuse(wanted, unknown_choice("axis", wanted.key, dimensions));
    }
    const auto dimension = static_cast<std::size_t>(found - dimensions.begin());
    const std::vector<std::string> names =
        dimension == 0 ? each_of(definition_.cases, &Case::name)
                       : each_of(definition_.axes[dimension - 1].values, &Setting::text);
    if (names.empty()) {
      refuse(wanted, "the study has no [[case]]");
    }
    const std::string& name = names[baseline_[dimension] = choose(wanted, names)];
    words.push_back(dimension == 0 ? name : wanted.key + " = " + name);
  }
  plan_.outline.baseline = join(words);
}

void Study::add_run(std::size_t run) {
  Point point = point_of(run);
  Findings::Run& added = plan_.outline.runs.emplace_back();
  added.case_name = definition_.cases.empty() ? "" : definition_.cases[point[0]].name;
  for (std::size_t i = 0; i < definition_.axes.size(); ++i) {
    added.axis_values.push_back(definition_.axes[i].values[point[i + 1]].text);
  }

  const Setup resolved = setup(run);
  plan_.outline.schemes[resolved.scheme.name] = resolved.scheme.description;
  notes_.insert(resolved.config.notes().begin(), resolved.config.notes().end());
  added.case_index = case_of(point);
  Plan::Link link{result_file_name(label_of(added), resolved), std::nullopt};
  for (const auto& [dimension, index] : baseline_) {
    point[dimension] = index;
  }
  if (!baseline_.empty()) {
    link.baseline = run_at(point);
  }
  plan_.links.push_back(std::move(link));
}

// Without [[case]], each combination of the axes that the baseline names stands for one.
std::optional<std::size_t> Study::case_of(const Point& point) {
  if (!definition_.cases.empty()) {
    return point[0];
  }
  if (baseline_.empty()) {
    return std::nullopt;
  }
  Point indices;
  std::vector<std::string> values;
  for (const auto& [dimension, unused] : baseline_) {
    indices.push_back(point[dimension]);
    values.push_back(definition_.axes[dimension - 1].values[point[dimension]].text);
  }
  const auto [row, is_new] = rows_.emplace(indices, rows_.size());
  if (is_new) {
    plan_.outline.cases.emplace_back().name = join(values);
  }
  return row->second;
}

Setup Study::setup(std::size_t run) const {
  const Point point = point_of(run);
  Scenario scenario = shared_;
  if (!definition_.cases.empty()) {
    for (const LocatedSetting& setting : definition_.cases.at(point[0]).settings) {
      scenario.add(setting);
    }
  }
  for (std::size_t i = 0; i < definition_.axes.size(); ++i) {
    scenario.add(definition_.axes[i].values[point[i + 1]]);
  }
  return scenario.resolve();
}

Study::Point Study::point_of(std::size_t run) const {
  Point point(extent_.size());
  for (std::size_t dimension = extent_.size() - 1; dimension > 0; --dimension) {
    point[dimension] = run % extent_[dimension];
    run /= extent_[dimension];
  }
  point[0] = run;
  return point;
}

std::size_t Study::run_at(const Point& point) const {
  std::size_t run = 0;
  for (std::size_t dimension = 0; dimension < extent_.size(); ++dimension) {
    run = run * extent_[dimension] + point[dimension];
  }
  return run;
}

} // namespace laegis

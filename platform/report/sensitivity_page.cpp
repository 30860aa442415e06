#include "platform/report/sensitivity_page.h"

#include "models/base/util/text.h"
#include "platform/report/charts/charts.h"
#include "platform/report/findings/groups.h"

#include <fmt/format.h>

namespace laegis::report {
namespace {

/// The time of the scheme under study, or its speedup.
struct Response {
  const char* effect;
  const char* range;
  Unit unit;

  OptionalValue scaled(const Json& number) const {
    return unit == Unit::ratio ? value_in(number) : milliseconds(value_in(number));
  }
  OptionalValue in(const Json& outcome) const {
    if (!outcome.contains("time_ns")) {
      return std::nullopt;
    }
    return scaled(unit == Unit::ratio ? member(outcome, "speedup") : outcome["time_ns"].back());
  }
  /// A speedup near 1 is an overhead, and needs another digit.
  std::string text(OptionalValue value) const {
    return unit == Unit::ratio && value && *value < 1.2 ? fmt::format("{:.3f}×", *value)
                                                        : text_of(value, unit);
  }
};

constexpr Response time_response{"time_effect", "time_range_ns", Unit::milliseconds};
constexpr Response speedup_response{"speedup_effect", "speedup_range", Unit::ratio};

std::string name_of(const Response& response, const Json& sensitivity) {
  const Json& schemes = sensitivity["schemes"];
  return response.unit == Unit::ratio
             ? fmt::format("speedup of {} over {}", text_in(schemes.back()),
                           text_in(schemes.front()))
             : "time under " + text_in(schemes.back());
}

const Json& variation_of(const Json& parameter, std::string_view direction) {
  for (const Json& variation : parameter["variations"]) {
    if (variation["direction"] == direction) {
      return variation;
    }
  }
  return member(parameter, "");
}

bool has_effect(const Json& parameter) {
  return parameter.value("time_effect", 0.0) > 0 || parameter.value("speedup_effect", 0.0) > 0;
}

Markup tornado(const Json& sensitivity, const Response& response) {
  constexpr std::size_t most_bars = 15;
  std::vector<Json> ranked = sensitivity["parameters"];
  const auto effect = [&](const Json& parameter) { return parameter.value(response.effect, 0.0); };
  std::erase_if(ranked, [&](const Json& parameter) { return effect(parameter) == 0; });
  std::ranges::stable_sort(ranked, std::greater{}, effect);
  ranked.resize(std::min(ranked.size(), most_bars));
  const double factor = sensitivity["factor"];
  Chart chart{"What moves the " + name_of(response, sensitivity),
              response.unit == Unit::ratio ? "speedup (×)" : "simulated time (ms)", response.unit};
  chart.series = {{fmt::format("value ÷ {}", factor), colour::orange},
                  {fmt::format("value × {}, or a flag's opposite", factor), colour::blue}};
  for (const Json& parameter : ranked) {
    chart.categories.push_back(
        fmt::format("{} ({})", text_in(parameter["key"]), text_in(parameter["mark"])));
    chart.series[0].values.push_back(response.in(variation_of(parameter, "down")));
    chart.series[1].values.push_back(response.in(variation_of(parameter, "up")));
  }
  return ranked.empty() ? Markup{}
                        : figure(range_chart(chart, response.in(sensitivity).value_or(0)));
}

} // namespace

std::string sensitivity_answer(const Json& sensitivity) {
  const Response& response = sensitivity.contains("speedup") ? speedup_response : time_response;
  const Json& range = sensitivity[response.range];
  const Json& parameters = sensitivity["parameters"];
  const std::string opening = fmt::format("The {} is {}", name_of(response, sensitivity),
                                          response.text(response.in(sensitivity)));
  if (parameters.empty() || parameters.front()[response.effect] == 0) {
    return opening + ", and no fitted or assumed value moves it.";
  }
  const bool crosses = response.unit == Unit::ratio && range[0] < 1 && range[1] > 1;
  return fmt::format(
      "{}, or between {} and {} if we reverse any one flag that we guessed, or move any one value "
      "by a factor of {}{}. It depends most on {}, which is {}.",
      opening, response.text(response.scaled(range[0])), response.text(response.scaled(range[1])),
      sensitivity["factor"].get<double>(), crosses ? "; so either scheme may be the faster" : "",
      text_in(parameters.front()["key"]),
      parameters.front()["mark"] == "default" ? "a default" : text_in(parameters.front()["mark"]));
}

std::vector<Cells> sensitivity_rows(const Json& sensitivity) {
  const bool has_speedup = sensitivity.contains("speedup");
  std::vector<Cells> rows{{"key", "mark", "value", "tried", "time"}};
  if (has_speedup) {
    rows.front().emplace_back("speedup");
  }
  const double before = time_response.in(sensitivity).value_or(1);
  for (const Json& parameter : sensitivity["parameters"]) {
    Cells tried;
    Cells times;
    Cells speedups;
    for (const Json& variation : parameter["variations"]) {
      const OptionalValue time = time_response.in(variation);
      tried.push_back(text_in(variation["value"]));
      times.push_back(time ? fmt::format("{:+.1f}%", 100 * (*time / before - 1)) : "-");
      speedups.push_back(variation.contains("speedup")
                             ? fmt::format("{:.3f}", variation["speedup"].get<double>())
                             : "-");
    }
    if (has_effect(parameter)) {
      rows.push_back({text_in(parameter["key"]), text_in(parameter["mark"]),
                      text_in(parameter["value"]), join(tried, " / "), join(times, " / "),
                      join(speedups, " / ")});
      rows.back().resize(rows.front().size());
    }
  }
  return rows;
}

std::vector<std::string> sensitivity_remarks(const Json& sensitivity) {
  const std::vector<std::string> workloads = sensitivity["workloads"];
  std::vector<std::string> remarks{
      fmt::format("These are {}{} on {}. Each value was varied alone, so errors that add up can go "
                  "further. The change of time is under {}.",
                  workloads.size() > 1 ? "geometric means over " : "runs of ", join(workloads),
                  text_in(sensitivity["preset"]), text_in(sensitivity["schemes"].back()))};
  std::map<std::string, Cells> groups; // keys, by what is to be said of them
  for (const Json& parameter : sensitivity["parameters"]) {
    if (!has_effect(parameter)) {
      groups["No effect"].push_back(text_in(parameter["key"]));
    }
    for (const Json& variation : parameter["variations"]) {
      if (variation.contains("problem")) {
        remarks.push_back(fmt::format("{} = {} gave no time: {}", text_in(parameter["key"]),
                                      text_in(variation["value"]), text_in(variation["problem"])));
      }
    }
  }
  for (const Json& each : sensitivity["not_varied"]) {
    groups["Not varied, as " + text_in(each["reason"])].push_back(text_in(each["key"]));
  }
  for (const auto& [heading, keys] : groups) {
    remarks.push_back(heading + ": " + join(keys) + ".");
  }
  for (const Json& warning : member(sensitivity, "warnings")) {
    remarks.push_back("Warning: " + text_in(warning));
  }
  return remarks;
}

std::string sensitivity_page(const Json& sensitivity, const std::string& title) {
  Markup remarks;
  for (const std::string& remark : sensitivity_remarks(sensitivity)) {
    remarks += paragraph(remark);
  }
  std::vector<Cells> sources{{"key", "mark", "why this value"}};
  for (const Json& parameter : sensitivity["parameters"]) {
    sources.push_back(
        {text_in(parameter["key"]), text_in(parameter["mark"]), text_in(parameter["note"])});
  }
  return html_of(
      {"Sensitivity of " + title,
       "",
       sensitivity_answer(sensitivity),
       {},
       {{"Speedup", tornado(sensitivity, speedup_response)},
        {"Time", tornado(sensitivity, time_response)},
        {"Each value", table(sensitivity_rows(sensitivity), 2) +
                           collapsible("Where they come from", table(sources, 3))},
        {"Method", remarks}},
       "All times are simulated. Results of laegis " + text_in(sensitivity["version"]) + "."});
}

} // namespace laegis::report

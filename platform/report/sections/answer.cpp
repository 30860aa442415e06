#include "models/base/util/text.h"
#include "platform/report/sections/attack.h"
#include "platform/report/sections/quantity.h"
#include "platform/report/sections/sections.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

struct Score {
  std::string label;
  double value;
};

std::string answer_for_run(const Sample& run) {
  const Json& config = member(run.source->result, "config");
  const std::string subject =
      fmt::format("Under {}, {}", text_in(member(config, "scheme")),
                  run.source->result.contains("tenants") ? "the tenants"
                                                         : text_in(member(config, workload_axis)));
  if (!run.ok()) {
    return fmt::format("{} ended as {}: {}.", subject, run.status, shortened(run.message, 300));
  }
  Score largest{"", 0};
  for (const auto& [part, time] : member(run.source->result, "breakdown_ns").items()) {
    if (const double ns = value_in(time).value_or(0); ns > largest.value) {
      largest = {part, ns};
    }
  }
  const double total = run.number("time_ns").value_or(0);
  return fmt::format("{} took {} of simulated time.", subject,
                     text_of(time_of(run), Unit::milliseconds)) +
         (total > 0 && largest.value > 0
              ? fmt::format(" The largest part, {}, was {}.",
                            text_of(100 * largest.value / total, Unit::percent),
                            name_of_heading(largest.label))
              : "");
}

std::string coverage_of(const Samples& samples) {
  const std::optional<std::size_t> dimension = find_workloads(samples);
  if (!dimension) {
    return samples.all.front().seed.empty()
               ? ""
               : " " + qualified("These are means over the seeds", samples) + ".";
  }
  const std::size_t covered =
      split(samples, everything(samples), {*dimension}).size() - samples.left_out.workloads.size();
  return fmt::format(" These are geometric means over {} workload{}{}.", covered,
                     covered == 1 ? "" : "s",
                     samples.left_out.any() ? ", " + samples.left_out.in_words() : "");
}

std::string answer_for_study(const Samples& samples) {
  constexpr std::size_t most_listed = 4;
  const Quantity quantity = main_quantity(samples);
  const bool is_speedup = !samples.baseline.empty();
  const Group all = everything(samples);
  const bool by_workload = find_workloads(samples) && samples.dimensions.size() == 1;
  std::vector<Score> scores;
  for (const Group& row : by_workload ? split(samples, all, {0}) : split_into_rows(samples, all)) {
    const bool is_baseline =
        std::ranges::all_of(row.runs, [](const Sample* run) { return run->source->is_baseline; });
    if (const OptionalValue value = row.geomean(quantity.measure); value && !is_baseline) {
      scores.push_back({row.label, *value});
    }
  }
  if (scores.empty()) {
    return "There is nothing to compare: too few runs ended well.";
  }
  std::ranges::stable_sort(scores, std::greater{}, &Score::value);
  const auto phrase = [&](const Score& score) {
    return fmt::format("{} for {}", text_of(score.value, quantity.unit), score.label);
  };
  const std::string subject = is_speedup             ? "The speedup over " + samples.baseline
                              : samples.rate.empty() ? "The simulated time"
                                                     : "The rate " + samples.rate;
  const std::string coverage = by_workload ? "" : coverage_of(samples);
  if (scores.size() > most_listed) {
    return fmt::format("{} ranges from {} to {}.{}", subject, phrase(scores.back()),
                       phrase(scores.front()), coverage);
  }
  std::vector<std::string> phrases(scores.size());
  std::ranges::transform(scores, phrases.begin(), phrase);
  const bool has_commas = std::ranges::any_of(
      scores, [](const Score& score) { return score.label.find(',') != std::string::npos; });
  return fmt::format("{} is {}.{}", subject, join(phrases, has_commas ? "; " : ", "), coverage);
}

} // namespace

std::string answer(const Samples& samples) {
  if (std::string attacks = account_of_attacks(samples); !attacks.empty()) {
    return attacks;
  }
  return samples.all.size() == 1 ? answer_for_run(samples.all.front()) : answer_for_study(samples);
}

} // namespace laegis::report

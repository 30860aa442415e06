#include "platform/report/sections/attack.h"
#include "platform/report/sections/sections.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

std::string word_for(const std::map<std::string, std::string>& words, const Json& name) {
  const auto found = words.find(text_in(name));
  return found != words.end() ? found->second : text_in(name);
}

std::string deed_of(const Json& injection) {
  static const std::map<std::string, std::string> kinds{{"flip", "flip a bit of"},
                                                        {"replay", "replay an earlier message as"},
                                                        {"swap", "swap with its neighbour"},
                                                        {"drop", "drop"},
                                                        {"snoop", "read"},
                                                        {"dma", "write by DMA to"}};
  static const std::map<std::string, std::string> targets{
      {"h2d", "page {} on its way to the GPU"},
      {"d2h", "page {} on its way to the host"},
      {"command", "push {} of commands"},
      {"fault", "fault message {}"},
      {"private", "private page {}"},
      {"cxl-read", "line {} read from CXL memory"},
      {"cxl-write", "line {} written to CXL memory"}};
  std::string target = word_for(targets, member(injection, "target"));
  if (const std::size_t place = target.find("{}"); place != std::string::npos) {
    target.replace(place, 2, text_in(member(injection, "nth")));
  }
  return word_for(kinds, member(injection, "kind")) + " " + target;
}

std::string time_in(const Json& object) {
  return text_of(milliseconds(value_in(member(object, "time_ns"))), Unit::milliseconds);
}

const Json& injections_of(const Sample& run) { return member(run.source->result, "injections"); }

struct Fate {
  const char* in_short; // each completes "The attack ..."
  std::string in_full;
};

Fate fate_of(const Sample& run, const Json& injection) {
  constexpr auto in_vain = "came to nothing";
  constexpr auto missed = "went unnoticed";
  if (member(injection, "fired") != true) {
    return {"never happened", "never happened, as the run had no such message"};
  }
  if (member(injection, "blocked") == true ||
      text_in(member(injection, "outcome")).ends_with("all were zero")) {
    return {in_vain, std::string{in_vain} + ", as the page is private"};
  }
  if (run.ok()) {
    return {missed, "raised no alarm, and the run went on to its end"};
  }
  if (run.status == "wrong-output" || run.status == "stalled") {
    return {missed, std::string{"was caught by nothing in the machine, and the "} +
                        (run.status == "stalled" ? "run stalled" : "output is wrong")};
  }
  const Json& failure = member(run.source->result, "failure");
  // A refusal is reported at the port that was refused.
  const std::string component = text_in(member(failure, "component"));
  return {"was caught",
          fmt::format("was caught by {} at {}, and the run ended as {}",
                      component.starts_with("attacker") ? "the memory controller" : component,
                      time_in(failure), run.status)};
}

/// The last that fired, or else the first.
const Json& decisive_injection(const Sample& run) {
  const Json& all = injections_of(run);
  return *std::max_element(all.begin(), all.end(), [](const Json& one, const Json& other) {
    const auto rank = [](const Json& each) {
      return std::pair{member(each, "fired") == true, value_in(member(each, "time_ns"))};
    };
    return rank(one) < rank(other);
  });
}

} // namespace

std::string account_of_attacks(const Samples& samples) {
  std::map<std::string, std::size_t> fates;
  for (const Sample& run : samples.all) {
    if (!injections_of(run).empty()) {
      ++fates[fate_of(run, decisive_injection(run)).in_short];
    }
  }
  if (samples.all.size() == 1 && !fates.empty()) {
    const Sample& run = samples.all.front();
    const Json& injection = decisive_injection(run);
    const std::size_t count = injections_of(run).size();
    return fmt::format("The attack was to {}{}{}. It {}.", deed_of(injection),
                       injection.contains("time_ns") ? ", at " + time_in(injection) : "",
                       count > 1 ? fmt::format(" (one of {} injections)", count) : "",
                       fate_of(run, injection).in_full);
  }
  std::string account;
  for (const auto& [fate, runs] : fates) {
    account += fmt::format("{} {} in {}", account.empty() ? "The attack" : ",", fate, runs);
  }
  return account.empty() ? "" : fmt::format("{} of {} runs.", account, samples.all.size());
}

Section attacks(const Samples& samples) {
  std::vector<Cells> rows{{"Run", "Injected", "When", "What it did", "The attack"}};
  std::size_t total = 0;
  for (const Sample& run : samples.all) {
    for (const Json& injection : injections_of(run)) {
      if (++total <= most_rows) {
        rows.push_back({label_of(samples, run), deed_of(injection), time_in(injection),
                        text_in(member(injection, "outcome")), fate_of(run, injection).in_full});
      }
    }
  }
  if (total == 0) {
    return {};
  }
  Markup body = paragraph("These times count from the start of the run, and the others on this "
                          "page from the start of its measured region.") +
                truncation_notice(most_rows, total, "injections");
  if (samples.all.size() > 1) {
    return {"The attack", body + table(rows, 5)};
  }
  const Sample& run = samples.all.front();
  const Json& failure = member(run.source->result, "failure");
  std::vector<Cells> steps{{"When", "What happened"}};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    steps.push_back({rows[i][2], "Injected: " + rows[i][1] + " (" + rows[i][3] + ")"});
  }
  if (!run.ok()) {
    steps.push_back({time_in(failure), run.status + ": " + run.message});
  }
  std::vector<Cells> events{{"When", "Event"}};
  for (const Json& event : member(failure, "events")) {
    events.push_back({time_in(event), text_in(member(event, "event"))});
  }
  return {"The attack",
          body + table(steps, 2) +
              (events.size() > 1 ? collapsible("The block's last events", table(events, 2))
                                 : Markup{})};
}

} // namespace laegis::report

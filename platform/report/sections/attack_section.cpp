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

/// Completes "It ...".
std::string fate_of(const Sample& run) {
  const Json& injections = injections_of(run);
  const auto all_are = [&](const char* field, bool value) {
    return std::all_of(injections.begin(), injections.end(),
                       [&](const Json& each) { return member(each, field) == value; });
  };
  const Json& failure = member(run.source->result, "failure");
  if (all_are("fired", false)) {
    return "never happened, as the run had no such message";
  }
  if (run.ok()) {
    return all_are("blocked", true) ? "was blocked, as the page is private"
                                    : "raised no alarm, and the run ended well";
  }
  if (run.status == "wrong-output") {
    return "was caught by nothing in the machine, and the output is wrong";
  }
  if (run.status == "stalled") {
    return "was caught by nothing in the machine, and the run stalled";
  }
  return fmt::format("was caught by {} at {}, and the run ended as {}",
                     text_in(member(failure, "component")), time_in(failure), run.status);
}

} // namespace

std::string account_of_attack(const Sample& run) {
  const Json& injections = injections_of(run);
  if (!injections.is_array() || injections.empty()) {
    return "";
  }
  const Json& first = injections.front();
  return fmt::format("The attack was to {}{}{}. It {}.", deed_of(first),
                     first.contains("time_ns") ? ", at " + time_in(first) : "",
                     injections.size() > 1 ? fmt::format(", with {} more", injections.size() - 1)
                                           : "",
                     fate_of(run));
}

Section attacks(const Samples& samples) {
  std::vector<Cells> rows{{"Run", "Injected", "When", "What it did", "The attack"}};
  std::size_t total = 0;
  for (const Sample& run : samples.all) {
    for (const Json& injection : injections_of(run)) {
      if (++total <= most_rows) {
        rows.push_back({label_of(samples, run), deed_of(injection), time_in(injection),
                        text_in(member(injection, "outcome")), fate_of(run)});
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

#include "platform/cli/repeat.h"

#include "platform/scenario/release.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>

namespace laegis::cli {
namespace {

constexpr int time_tolerance_percent = 1;

bool agrees_across_releases(const Json& earlier, const Json& again) {
  for (const char* field : {"status", "verified", "output_sha256"}) {
    if (earlier.value(field, Json()) != again.at(field)) {
      return false;
    }
  }
  const Json before = earlier.value("time_ns", Json());
  return before.is_number() &&
         100 * std::abs(again.at("time_ns").get<double>() - before.get<double>()) <=
             time_tolerance_percent * before.get<double>();
}

} // namespace

void print_missing_keys(const Config& config, std::ostream& out) {
  for (const auto& [key, entry] : config.entries()) {
    if (entry.source.layer < Layer::file) {
      out << fmt::format("note: the result has no {}, so it is {}, from {}\n", key,
                         entry.value.text, entry.source.place);
    }
  }
}

bool report_repeat(const Json& earlier, const Json& again, std::ostream& out) {
  const std::vector<std::string> changes = differences(earlier, again);
  const std::optional<std::string> release = other_release(earlier);
  const bool agrees = release ? agrees_across_releases(earlier, again) : changes.empty();
  out << '\n';
  if (release) {
    out << fmt::format("The releases differ: the result is of {}, and this is {}. Status and "
                       "output must agree, and the time within {}%.\n",
                       *release, this_release(), time_tolerance_percent);
  }
  if (!agrees) {
    out << "This differs from the earlier result:\n";
  } else if (changes.empty()) {
    out << "The same as the earlier result.\n";
  } else {
    out << "This agrees with the earlier result, though:\n";
  }
  for (const std::string& change : changes) {
    out << "  " << change << '\n';
  }
  return agrees;
}

} // namespace laegis::cli

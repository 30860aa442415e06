#include "platform/cli/common/options.h"

#include "models/base/config/value.h"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <filesystem>

namespace laegis::cli {

std::optional<std::vector<std::string>> list_option(const Arguments& arguments,
                                                    const std::string& option) {
  return parse_option(arguments, option, [](const std::string& text) {
    std::vector<std::string> items;
    boost::split(items, text, [](char letter) { return letter == ','; });
    return items;
  });
}

std::optional<unsigned> jobs_of(const Arguments& arguments) {
  return parse_option(arguments, "jobs", [](const std::string& text) {
    constexpr Count most = 1024;
    const Count jobs = parse_value(Kind::count, text).number;
    if (jobs < 1 || jobs > most) {
      throw InputError(fmt::format("{} is outside the range 1 to {}", jobs, most));
    }
    return static_cast<unsigned>(jobs);
  });
}

std::string title_of(const Arguments& arguments, const std::string& otherwise) {
  return arguments.subject.empty() || arguments.subject == "-"
             ? otherwise
             : std::filesystem::path{arguments.subject}.stem().string();
}

} // namespace laegis::cli

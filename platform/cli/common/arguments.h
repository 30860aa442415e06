#pragma once

#include <map>
#include <string>
#include <vector>

namespace laegis::cli {

/// A parsed command line.
struct Arguments {
  std::string subject;               // the positional argument, or empty
  std::string second;                // of a command that takes two
  std::vector<std::string> subjects; // all of them
  std::vector<std::string> sets;
  std::map<std::string, std::string> options; // by name, without the dashes; a flag is ""
  std::map<std::string, std::vector<std::string>> lists; // of the options that may be repeated
};

} // namespace laegis::cli

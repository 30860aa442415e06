#pragma once

#include <map>
#include <string>
#include <vector>

namespace laegis::cli {

enum ExitStatus : unsigned char { as_expected = 0, not_as_expected = 1, bad_input = 2 };

/// A parsed command line.
struct Arguments {
  std::string subject; // the positional argument, or empty
  std::vector<std::string> sets;
  std::map<std::string, std::string> options; // by name, without the dashes; a flag is ""
};

ExitStatus run(const Arguments& arguments);
ExitStatus compare(const Arguments& arguments);
ExitStatus sweep(const Arguments& arguments);
ExitStatus report(const Arguments& arguments);
ExitStatus conform(const Arguments& arguments);
ExitStatus task(const Arguments& arguments);
ExitStatus list(const Arguments& arguments);
ExitStatus describe(const Arguments& arguments);

/// The whole program. `words` does not include its name.
ExitStatus dispatch(const std::vector<std::string>& words);

} // namespace laegis::cli

#pragma once

#include "platform/report/findings/findings.h"

namespace laegis::report {

/// What `laegis predict` says, for the terminal and for its page.
struct Prediction {
  struct Part {
    std::string heading;
    std::string lead;
    std::vector<std::vector<std::string>> rows; // the first names the columns
    std::string alignment;                      // an 'l' or an 'r' for each
  };

  /// `comparison` has `plain` and `baseline` among its runs, which all ended well.
  Prediction(const Json& comparison, const Findings& findings);

  std::string page(const Findings& findings) const;

  std::string answer;
  std::vector<Part> parts;
  std::string trust;
  std::vector<std::string> warnings;
};

} // namespace laegis::report

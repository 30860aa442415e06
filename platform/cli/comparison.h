#pragma once

#include "platform/cli/commands.h"
#include "platform/cli/common/outputs.h"
#include "platform/report/findings/findings.h"
#include "platform/system/result.h"

namespace laegis::cli {

/// One scenario under each of `--schemes`.
class Comparison {
public:
  /// Opens `--json` and `--html`, and runs nothing yet.
  Comparison(const Arguments& arguments, const Scenario& scenario);

  /// A result for each of `setups`.
  void take(const std::vector<Json>& results);
  /// Writes `document` and the page, and then prints the summary.
  ExitStatus finish(const std::function<std::string()>& page, const std::string& summary);

  const std::vector<Setup> setups;
  Json document;
  Findings findings;

private:
  const Arguments& arguments_;
  const Scenario& scenario_;
  Outputs outputs_;
};

} // namespace laegis::cli

#pragma once

#include "platform/cli/common/table.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::h100 {

/// Our values beside measured ones.
class Errors {
public:
  explicit Errors(const std::string& title) : rows_{{title, "ours", "measured", "error"}} {}

  void add(const std::string& label, double ours, double measured) {
    const double error = 100 * (ours / measured - 1);
    rows_.push_back({label, fmt::format("{:.2f}", ours), fmt::format("{:.2f}", measured),
                     fmt::format("{:+.1f}%", error)});
    sum_ += std::abs(error);
    worst_ = std::max(worst_, std::abs(error));
  }

  void print() const {
    fmt::print("{}  {} points: mean error {:.1f}%, worst {:.1f}%\n\n", cli::table(rows_, "lrrr"),
               rows_.size() - 1, mean(), worst_);
  }

  /// Prints too. The limits are in percent.
  bool meet(double mean_limit, double worst_limit) const {
    print();
    const bool met = rows_.size() > 1 && mean() <= mean_limit && worst_ <= worst_limit;
    fmt::print("  target of {}% and {}%: {}\n\n", mean_limit, worst_limit, met ? "met" : "MISSED");
    return met;
  }

private:
  double mean() const { return sum_ / static_cast<double>(rows_.size() - 1); }

  std::vector<cli::Row> rows_;
  double sum_ = 0;
  double worst_ = 0;
};

} // namespace laegis::h100

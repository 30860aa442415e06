#pragma once

#include "models/base/stats/stats.h"

namespace laegis {

/// One line on standard error, once a run has taken a second, if that is a terminal.
class Progress {
public:
  Progress(const Stats& stats, std::string label, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(Time simulated);

private:
  using Clock = std::chrono::steady_clock;

  const Stats& stats_;
  std::string label_;
  bool enabled_;
  bool shown_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point due_ = started_ + 1s;
};

} // namespace laegis

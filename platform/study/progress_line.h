#pragma once

#include "models/base/util/units.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace laegis {

/// One line on standard error, if that is a terminal.
class ProgressLine {
public:
  ProgressLine(const char* verb, std::size_t total) : verb_(verb), total_(total) { show(0); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { replace(""); }

  void advance() { show(done_ + 1); }

  void show(std::size_t done) {
    done_ = done;
    replace(fmt::format("{} {} of {} runs, {} s", verb_, done_, total_,
                        (std::chrono::steady_clock::now() - started_) / 1s));
  }

private:
  static void replace(const std::string& line) {
    if (isatty(STDERR_FILENO) != 0) {
      std::cerr << "\r\x1b[K" + line;
    }
  }

  const char* verb_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

} // namespace laegis

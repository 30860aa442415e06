#include "platform/record/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace laegis {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

} // namespace

Progress::Progress(const Stats& stats, std::string label, bool wanted)
    : stats_(stats), label_(std::move(label)), enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_) {
    std::cerr << clear_line;
  }
}

void Progress::update(Time simulated) {
  if (!enabled_ || Clock::now() < due_) {
    return;
  }
  due_ = Clock::now() + 200ms;
  shown_ = true;
  const Count pages = stats_.run_total("driver.pages_h2d") + stats_.run_total("driver.pages_d2h");
  std::cerr << fmt::format("{}{}: {} s, {} ms simulated, {} blocks run, {} MiB migrated",
                           clear_line, label_, (Clock::now() - started_) / 1s, simulated / 1ms,
                           stats_.run_total("gpu.sm.blocks"), page_size * pages / 1_MiB);
}

} // namespace laegis

#include "models/cpu/encryption/counters/irebb.h"

#include "models/tlm/clock.h"

#include <algorithm>

namespace laegis::counters {

bool Irebb::holds(HostAddr page) const {
  return std::ranges::any_of(
      pages_, [&](const Entry& entry) { return entry.page == page && !entry.finished; });
}

void Irebb::cancel(HostAddr page) {
  for (Entry& entry : pages_) {
    entry.finished |= entry.page == page;
  }
}

std::optional<Time> Irebb::next_step() const {
  return pages_.empty() ? std::nullopt : std::optional{std::max(free_from_, pages_[0].arrived)};
}

void Irebb::work_until(Time time) {
  while (next_step().value_or(Time::max()) <= time) {
    pages_[0].finished ? pages_.pop_front() : take_step(StepSize::one_line);
  }
}

std::optional<Time> Irebb::finish_if_begun(HostAddr page, Time at) {
  if (pages_.empty() || pages_[0].page != page || pages_[0].arrived > at) {
    return std::nullopt;
  }
  if (!pages_[0].finished) {
    take_step(StepSize::all_lines);
  }
  return free_from_;
}

void Irebb::take_step(StepSize step_size) {
  Entry& first = pages_[0];
  const Progress progress =
      step_(first.page, step_size, std::max({free_from_, first.arrived, global_time()}));
  free_from_ = progress.until;
  first.finished = progress.finished;
}

} // namespace laegis::counters

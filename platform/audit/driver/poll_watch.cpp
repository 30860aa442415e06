#include "platform/audit/driver/poll_watch.h"

#include "platform/audit/driver/driver_error.h"

#include <fmt/format.h>

namespace laegis {

void PollWatch::tick(Time now, Time quiet_since) {
  constexpr Count fewest_calls = 10;
  if (quiet_since == now) {
    note_progress();
  }
  if (std::exchange(calls_at_tick_, idle_calls_) != idle_calls_) {
    last_calling_tick_ = now;
  }
  // A driver that merely waits makes its last calls as the quiet begins.
  is_polling_ =
      idle_calls_ >= fewest_calls && last_calling_tick_ - quiet_since > now - last_calling_tick_;
}

Failure PollWatch::explain(Failure stall) const {
  if (!is_polling_) {
    return stall;
  }
  return {Status::driver_error, "driver",
          fmt::format("a poll that can never end: {}, but {}", symptom(), stall.cause), address()};
}

void PollWatch::check() {
  if (std::exchange(progress_, context_.progress) != context_.progress) {
    note_progress();
  } else if (const std::string thread = running_thread(); !thread.empty()) {
    end_as_driver_error(
        context_,
        fmt::format("a poll that can never end: on thread {}, {}, and nothing has completed in {} "
                    "calls. Other threads and the GPU run only while a thread waits or takes time",
                    thread, symptom(), most_idle_calls),
        address());
  }
}

std::string PollWatch::symptom() const {
  const Sight seen = polled();
  if (const auto* read = std::get_if<Read>(&seen)) {
    return fmt::format("Hal::read keeps finding {} at {:#x}", read->name, read->value);
  }
  if (const auto* interrupts = std::get_if<Interrupts>(&seen)) {
    return fmt::format("Hal::interrupts keeps finding {} on vector {}", interrupts->arrived,
                       interrupts->vector);
  }
  return std::holds_alternative<HostAddr>(seen)
             ? "Hal::read keeps reading this address"
             : fmt::format("the driver keeps calling Hal::{}", last_call_);
}

std::optional<std::uint64_t> PollWatch::address() const {
  const Sight seen = polled();
  if (const auto* read = std::get_if<Read>(&seen)) {
    return read->offset;
  }
  const auto* memory = std::get_if<HostAddr>(&seen);
  return memory != nullptr ? std::optional{memory->value} : std::nullopt;
}

} // namespace laegis

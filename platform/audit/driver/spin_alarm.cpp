#include "platform/audit/driver/spin_alarm.h"

#include "models/base/config/former_value.h"
#include "platform/audit/driver/driver_error.h"

#include <fmt/format.h>
#include <systemc>

#include <system_error>

namespace laegis {
namespace {

const Param<Time> host_watchdog{
    every_model,
    "host_watchdog",
    "20s",
    {"0s", "1000s"},
    "The host's CPU time that a driver may take between two calls of the HAL; 0 is any."};
const FormerValue former_host_watchdog{every_model, host_watchdog.key(), "0s"};

constexpr int ticks_of_patience = 8;

SpinAlarm* armed_alarm = nullptr;

/// By this thread's CPU time, so that work on a spare core does not count.
timer_t tick_every(Time period) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGVTALRM;
  timer_t timer{};
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "set host_watchdog = 0s, since the host gives no timer for it");
  }
  const timespec interval{static_cast<time_t>(period / 1s), static_cast<long>(period % 1s / 1ns)};
  const itimerspec ticks{interval, interval};
  timer_settime(timer, 0, &ticks, nullptr);
  return timer;
}

} // namespace

SpinAlarm::SpinAlarm(Context& context)
    : context_(context), patience_(context.config[host_watchdog]) {
  if (patience_ > Time{}) {
    armed_alarm = this;
    struct sigaction action{};
    action.sa_handler = ring;
    action.sa_flags = SA_RESTART | SA_NODEFER; // the handler may never return
    sigaction(SIGVTALRM, &action, &earlier_);
    timer_ = tick_every(std::max<Time>(patience_ / ticks_of_patience, 1ms));
  }
}

SpinAlarm::~SpinAlarm() {
  if (patience_ > Time{}) {
    timer_delete(timer_);
    sigaction(SIGVTALRM, &earlier_, nullptr);
  }
}

// It runs on the looping thread's own stack, so it can end the run as that thread would. That is
// not safe if the loop is inside the allocator, but the run would otherwise never end.
void SpinAlarm::ring(int /*signal*/) {
  SpinAlarm& alarm = *armed_alarm;
  const sc_core::sc_object* thread = sc_core::sc_get_current_process_b();
  if (!alarm.in_firmware_ || thread == nullptr ||
      (alarm.driver_calls_ == 0 && std::string_view{thread->basename()}.ends_with("application"))) {
    alarm.ticks_ = 0;
  } else if (++alarm.ticks_ > ticks_of_patience) {
    alarm.in_firmware_ = false;
    end_as_driver_error(
        alarm.context_,
        fmt::format("a poll that can never end: thread {} has not called the HAL in {} of the "
                    "host's time, and nothing else runs until it does. Wait with Hal::wait_until, "
                    "or if the driver is only slow, raise host_watchdog",
                    thread->basename(), to_text(alarm.patience_)));
  }
}

} // namespace laegis

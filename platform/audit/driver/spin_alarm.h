#pragma once

#include "models/sim/context.h"

#include <atomic>
#include <csignal>
#include <ctime>

namespace laegis {

/// Notices a driver that loops without calling the HAL, so that nothing else can ever run. Only
/// the host's own clock can tell, so this takes SIGVTALRM for as long as it lives.
class SpinAlarm {
public:
  /// Marks a stretch of a thread as the driver's code, or as not. Threads change only inside the
  /// HAL, so one mark serves them all.
  class Scope {
  public:
    Scope(SpinAlarm& alarm, bool in_firmware)
        : alarm_(alarm), before_(alarm.in_firmware_.load(std::memory_order_relaxed)) {
      alarm.in_firmware_.store(in_firmware, std::memory_order_relaxed);
      alarm.ticks_.store(0, std::memory_order_relaxed);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { alarm_.in_firmware_.store(before_, std::memory_order_relaxed); }

  private:
    SpinAlarm& alarm_;
    bool before_;
  };

  explicit SpinAlarm(Context& context);
  SpinAlarm(const SpinAlarm&) = delete;
  SpinAlarm& operator=(const SpinAlarm&) = delete;
  ~SpinAlarm();

  /// The application may compute for as long as it likes, but not inside a call to the driver.
  void count_driver_calls(int change) { driver_calls_ += change; }

private:
  static void ring(int signal);

  Context& context_;
  Time patience_;
  std::atomic<bool> in_firmware_ = false;
  std::atomic<int> driver_calls_ = 0;
  std::atomic<int> ticks_ = 0; // since the last call of the HAL
  struct sigaction earlier_{};
  timer_t timer_{};
};

} // namespace laegis

#pragma once

#include "firmware/runtime/driver.h"
#include "platform/audit/driver/checked_hal.h"
#include "platform/audit/driver/translation_checker.h"

namespace laegis {

/// All that watches a driver for misuse of the machine. It changes no time and no counter.
class DriverChecks {
public:
  static bool are_wanted(const Config& config);

  DriverChecks(Context& context, Hal& cores, Gmmu& gmmu, TargetPort& gpu_memory);

  /// What firmware is to be given in place of the cores.
  Hal& hal() { return hal_; }
  PollWatch& polls() { return polls_; }

  /// Builds the chosen driver, on the application's thread.
  std::unique_ptr<Driver> load_driver();

  /// For a run that came to its end, and whose driver has been destroyed.
  std::optional<Failure> finish() const;

private:
  Context& context_;
  AllocationLedger ledger_;
  PollWatch polls_;
  SpinAlarm alarm_;
  TranslationChecker translations_;
  CheckedHal hal_;
};

} // namespace laegis

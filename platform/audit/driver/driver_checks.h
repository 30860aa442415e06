#pragma once

#include "firmware/runtime/driver.h"
#include "platform/audit/driver/checked_hal.h"
#include "platform/audit/driver/translation_checker.h"

namespace laegis {

/// All that watches a driver for misuse of the machine. It changes no time and no counter.
class DriverChecks {
public:
  static bool are_wanted(const Config& config);

  explicit DriverChecks(Context& context);

  /// For each GPU of each tenant. Returns what firmware is to be given in place of its HAL.
  Hal& watch(unsigned tenant, Machine gpu, Gmmu& gmmu, TargetPort& gpu_memory);
  PollWatch& polls() { return polls_; }

  /// Builds the chosen driver, on the application's thread.
  std::unique_ptr<Driver> load_driver(Machine machine);

  /// For a run that came to its end, and whose driver has been destroyed.
  std::optional<Failure> finish() const;

private:
  struct Tenant {
    Tenant(Context& context, unsigned index) : ledger(context, index) {}

    AllocationLedger ledger;
    std::deque<TranslationChecker> translations;
  };

  Context& context_;
  PollWatch polls_;
  SpinAlarm alarm_;
  std::map<unsigned, Tenant> tenants_;
  std::deque<CheckedHal> hals_;
};

} // namespace laegis

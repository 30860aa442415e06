#pragma once

#include "firmware/uvm/core/idle_time.h"

namespace laegis::uvm {

/// The threads that seal pages ahead of need, while kernels run and the service thread is in a
/// window that the scheme allows. A transfer's backlog comes first, at any time.
class Helpers {
public:
  Helpers(Machine machine, ServicePhases& phases, Stager* stager);

  /// How many left-over fault entries the helpers would like to hear of.
  Count lookahead() const { return lookahead_; }
  void servicing(const std::vector<Forecast>& batch);
  void expect(std::vector<Forecast> forecasts);

  void launched(std::span<const VirtAddr> arguments);
  /// Waits for any deciphering left, so that none hides outside the measured region.
  void kernels_ended();
  /// Runs for `driver.preencrypt.head_start` while the caller sleeps.
  void take_head_start();
  void wake_if_useful();

private:
  void report_tally();
  void set_running(bool running);
  bool has_backlog() const { return stager_ != nullptr && stager_->backlog().has_work(); }
  [[noreturn]] void run(const std::string& name);
  std::optional<Forecast> next_job();

  Machine machine_;
  Stager* stager_;
  std::unique_ptr<Preencryption> policy_;
  std::unique_ptr<IdleTime> idle_time_;
  Count run_pages_;
  Count lookahead_;
  Time& busy_;
  Time head_start_{};
  bool running_ = false;
  WaitQueue work_;
};

} // namespace laegis::uvm

#include "firmware/uvm/core/idle_time.h"

#include <utility>

namespace laegis::uvm {
namespace {

const Model profiled = idle_time_seam.model("profiled");
const Param<Time> idle_per_batch{profiled,
                                 "driver.idle_time.per_batch",
                                 "249us",
                                 {"0ns", "1s"},
                                 "True idle that the profile grants for each batch."};
const Param<Time> idle_per_page{profiled,
                                "driver.idle_time.per_page",
                                "1.01us",
                                {"0ns", "10ms"},
                                "And for each page that the batch makes resident."};

/// Times one call on one unit, under a key that nothing else uses.
Time time_to_seal(Hal& hal, Bytes unit) {
  const KeyId key{Purpose::page, Direction::h2d, 0xffff};
  std::vector<std::byte> bytes(unit.value);
  ControlMessage message{key,
                         counter_nonce(derive_key(hal.session_secret(), key).mask, key.channel, 1),
                         {},
                         bytes,
                         CipherCostMode::per_message};
  const Time start = hal.now();
  hal.seal(message);
  return hal.now() - start;
}

/// Each batch adds to a budget, which pays for sealing in no simulated time. No machine can do
/// that: it is how we infer that the LÆGIS paper's simulator works.
class ProfiledIdleTime : public IdleTime {
public:
  explicit ProfiledIdleTime(const Parts& parts)
      : parts_(parts), per_batch_(parts.machine.context.config[idle_per_batch]),
        per_page_(parts.machine.context.config[idle_per_page]),
        unit_seal_(parts.stager != nullptr
                       ? std::max(time_to_seal(parts.machine.hal, parts.stager->unit()), Time{1})
                       : Time{}),
        granted_(parts.machine.context.stats.timer("driver.idle_time.granted_ns")),
        spent_(parts.machine.context.stats.timer("driver.idle_time.spent_ns")) {
    const Config& config = parts.machine.context.config;
    if (const char* key = "driver.preencrypt.head_start"; config.entry(key).value.number != 0) {
      config.refuse(key, "must be 0 with driver.idle_time.model = profiled, since no helper seals");
    }
  }

  bool lets_helpers_seal() const override { return false; }

  void before_service(const std::vector<Forecast>& batch) override {
    if (parts_.stager == nullptr) {
      return;
    }
    const Time grant = grant_for(batch);
    granted_ += grant;
    balance_ += grant;
    // In the paper's queue these faults were next in line while the driver was idle.
    parts_.policy.expect(batch);
    while (balance_ >= unit_seal_) {
      const std::optional<Forecast> job = next_to_seal(parts_.policy, *parts_.stager);
      if (!job) {
        return;
      }
      seal(*job);
    }
  }

private:
  Time grant_for(const std::vector<Forecast>& batch) {
    Count pages = 0;
    for (const Forecast& forecast : batch) {
      pages += forecast.pages.count();
    }
    const Time false_idle =
        parts_.phases.spent_in(Phase::fetch) + parts_.phases.spent_in(Phase::prepare);
    return within(IdleState::true_idle, per_batch_ + times(per_page_, pages)) +
           within(IdleState::false_idle,
                  false_idle - std::exchange(false_idle_granted_, false_idle));
  }

  Time within(IdleState window, Time time) const {
    return parts_.windows.at(static_cast<std::size_t>(window)) ? time : Time{};
  }

  void seal(const Forecast& job) {
    const Count unit = parts_.stager->unit() / page_size;
    const PageRun run =
        run_to_seal(job, *parts_.stager, unit * static_cast<Count>(balance_ / unit_seal_));
    parts_.stager->stage_for_free(job.block, run);
    const Time cost = times(unit_seal_, divide_up(run.count, unit));
    balance_ -= cost;
    spent_ += cost;
  }

  Parts parts_;
  Time per_batch_;
  Time per_page_;
  Time unit_seal_;
  Time& granted_;
  Time& spent_;
  Time balance_{};
  Time false_idle_granted_{};
};

const Registered profiled_idle_time_registered = idle_time_seam.add<ProfiledIdleTime>(
    profiled, "The LÆGIS paper's method: each batch brings a budget that takes no simulated time. "
              "No helper seals, and explicit copies gain nothing.");

} // namespace
} // namespace laegis::uvm

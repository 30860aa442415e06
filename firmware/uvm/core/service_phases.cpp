#include "firmware/uvm/core/service_phases.h"

namespace laegis::uvm {

using enum Phase;

namespace {

std::string_view name_of(Phase phase) {
  constexpr std::array names{"asleep", "fetch", "prepare", "evict", "transfer", "replay"};
  return names.at(static_cast<std::size_t>(phase));
}

} // namespace

ServicePhases::ServicePhases(Machine machine) : machine_(machine), since_(machine.hal.now()) {
  Stats& stats = machine.context.stats;
  for (const Phase phase : {fetch, prepare, evict, transfer, replay}) {
    stats.timer("driver.phase." + std::string{name_of(phase)} + "_ns",
                [this, phase] { return spent_in(phase); });
  }
  stats.timer("driver.true_idle_ns", [this] { return spent_in(asleep); });
  stats.timer("driver.false_idle_ns", [this] { return spent_in(fetch) + spent_in(prepare); });
  stats.timer("driver.active_ns",
              [this] { return spent_in(evict) + spent_in(transfer) + spent_in(replay); });
}

void ServicePhases::enter(Phase phase) {
  if (phase == phase_) {
    return;
  }
  machine_.hal.synchronize();
  const Time now = machine_.hal.now();
  Breakdown& breakdown = machine_.context.breakdown;
  if (idle_state() == IdleState::false_idle) {
    breakdown.end(Activity::driver_work, now);
  }
  if (phase_ != asleep) {
    machine_.context.probes.span({"driver", name_of(phase_), since_, now});
  }
  spent_.at(static_cast<std::size_t>(phase_)) += now - since_;
  phase_ = phase;
  since_ = now;
  machine_.context.probes.depth({now, "driver.phase", static_cast<Count>(phase)});
  if (idle_state() == IdleState::false_idle) {
    breakdown.begin(Activity::driver_work, now);
  }
  if (listener_) {
    listener_();
  }
}

IdleState ServicePhases::idle_state() const {
  if (phase_ == asleep) {
    return IdleState::true_idle;
  }
  return phase_ == fetch || phase_ == prepare ? IdleState::false_idle : IdleState::active;
}

Time ServicePhases::spent_in(Phase phase) const {
  return spent_.at(static_cast<std::size_t>(phase)) +
         (phase == phase_ ? machine_.hal.now() - since_ : Time{});
}

} // namespace laegis::uvm

#pragma once

#include "firmware/uvm/core/uvm.h"

namespace laegis::uvm {

enum class Phase : std::uint8_t { asleep, fetch, prepare, evict, transfer, replay };

/// True idle is sleep between batches; false idle is a batch's fetching and preparation, when
/// the service thread runs but its cipher does not.
enum class IdleState : std::uint8_t { true_idle, false_idle, active };

/// What the fault-service thread is doing, and how long it has spent on each thing.
class ServicePhases {
public:
  explicit ServicePhases(Machine machine);

  void enter(Phase phase);
  IdleState idle_state() const;
  Time spent_in(Phase phase) const;

  /// Runs on the service thread after each change.
  void on_change(std::function<void()> listener) { listener_ = std::move(listener); }

private:
  Machine machine_;
  Phase phase_ = Phase::asleep;
  Time since_;
  std::array<Time, 6> spent_{};
  std::function<void()> listener_;
};

} // namespace laegis::uvm

#pragma once

#include "models/abi/registers.h"
#include "models/base/util/errors.h"
#include "models/sim/context.h"

namespace laegis {

/// Notices firmware that keeps calling the HAL while nothing else happens.
class PollWatch {
public:
  static constexpr Count most_idle_calls = 5'000'000;

  explicit PollWatch(Context& context) : context_(context) {}

  /// For a call that moves no page. A thread that makes too many never returns from this.
  void count(const char* call) {
    last_call_ = call;
    if (++idle_calls_ >= most_idle_calls) [[unlikely]] {
      check();
    }
  }

  void read(const Register& reg, std::uint64_t value) { see(Read{reg.offset, reg.name, value}); }
  void read(HostAddr address) { see(address); }
  void read_interrupts(unsigned vector, Count arrived) { see(Interrupts{vector, arrived}); }

  void note_progress() { idle_calls_ = seen_at_ = 0; }

  /// To be called between slices of simulated time, with when anything last got done.
  void tick(Time now, Time quiet_since);
  /// `stall` as a driver error, if the driver has been polling through it.
  Failure explain(Failure stall) const;

private:
  struct Read {
    std::uint64_t offset;
    std::string_view name;
    std::uint64_t value;
  };
  struct Interrupts {
    unsigned vector;
    Count arrived;
  };

  using Sight = std::variant<std::monostate, Read, HostAddr, Interrupts>;

  void see(const Sight& sight) {
    seen_ = sight;
    seen_at_ = idle_calls_;
  }

  /// What was read before the loop began says nothing of it.
  Sight polled() const { return 2 * seen_at_ > idle_calls_ ? seen_ : Sight{}; }
  void check();
  std::string symptom() const;
  std::optional<std::uint64_t> address() const;

  Context& context_;
  Count idle_calls_ = 0;
  Count progress_ = 0;
  const char* last_call_ = "";
  Sight seen_;
  Count seen_at_ = 0; // in idle calls
  Count calls_at_tick_ = 0;
  Time last_calling_tick_{};
  bool is_polling_ = false;
};

} // namespace laegis

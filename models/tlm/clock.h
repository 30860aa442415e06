#pragma once

#include "models/base/util/units.h"

#include <systemc>
#include <tlm>
#include <tlm_utils/tlm_quantumkeeper.h>

namespace laegis {

// These rely on SystemC's default resolution, one picosecond.
inline Time from_sc(const sc_core::sc_time& time) {
  return Time{static_cast<Time::rep>(time.value())};
}
inline sc_core::sc_time to_sc(Time time) {
  return sc_core::sc_time::from_value(static_cast<std::uint64_t>(time.count()));
}

/// The kernel's time. No thread's own clock is behind it.
inline Time global_time() {
  // SystemC's own accessor may make a context, and so is never inlined.
  const sc_core::sc_simcontext* kernel = sc_core::sc_curr_simcontext;
  return kernel != nullptr ? from_sc(kernel->time_stamp()) : Time{};
}

inline Time global_quantum() { return from_sc(tlm::tlm_global_quantum::instance().get()); }

/// How long until another process has something to do. Where none has, SystemC's answer is past
/// the range of a Time.
inline Time time_to_pending_activity() {
  const Time left = from_sc(sc_core::sc_time_to_pending_activity());
  return left < Time{} ? Time::max() : left;
}

/// Blocks the calling thread until the kernel's time is `time`.
inline void catch_up_to(Time time) {
  if (const Time lead = time - global_time(); lead > Time{}) {
    sc_core::wait(to_sc(lead));
  }
}

/// A thread's clock, which runs ahead of the kernel's by at most a quantum.
class LocalClock {
public:
  LocalClock() { start_quantum(); }

  Time time() const { return std::max(time_, global_time()); }

  void advance_to(Time target) {
    time_ = std::max(time(), target);
    if (time_ >= quantum_end_) {
      synchronize();
    }
  }

  void synchronize() {
    catch_up_to(time_);
    start_quantum();
  }

private:
  /// As tlm_quantumkeeper has it, but without an sc_time for each step.
  void start_quantum() {
    const Time now = global_time();
    const Time quantum = global_quantum();
    if (now >= quantum_end_) {
      quantum_end_ = quantum > Time{} ? now - now % quantum + quantum : now;
    }
  }

  Time quantum_end_{};
  Time time_{};
};

} // namespace laegis

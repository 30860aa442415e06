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
inline Time global_time() { return from_sc(sc_core::sc_get_curr_simcontext()->time_stamp()); }

inline Time global_quantum() { return from_sc(tlm::tlm_global_quantum::instance().get()); }

/// Blocks the calling thread until the kernel's time is `time`.
inline void catch_up_to(Time time) {
  if (const Time lead = time - global_time(); lead > Time{}) {
    sc_core::wait(to_sc(lead));
  }
}

/// A thread's clock, which runs ahead of the kernel's by at most a quantum.
class LocalClock {
public:
  LocalClock() { keeper_.reset(); }

  Time time() const { return std::max(time_, global_time()); }

  void advance_to(Time target) {
    time_ = std::max(time(), target);
    keeper_.set(to_sc(time_ - global_time()));
    if (keeper_.need_sync()) {
      synchronize();
    }
  }

  void synchronize() {
    catch_up_to(time_);
    keeper_.reset();
  }

private:
  tlm_utils::tlm_quantumkeeper keeper_;
  Time time_{};
};

} // namespace laegis

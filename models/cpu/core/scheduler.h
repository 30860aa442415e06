#pragma once

#include "models/abi/hal.h"
#include "models/tlm/component.h"
#include "models/tlm/occupancy.h"

namespace laegis {

/// The TD's threads: each has a clock of its own and is pinned to a core, in turn.
class Scheduler {
public:
  Scheduler(Component& owner, Context& context);

  void spawn(const std::string& name, std::function<void()> body);

  /// These act on the calling thread.
  LocalClock& clock() { return current().clock; }
  Time now() const;
  void work(Time duration);
  Time waive(Time duration);
  bool is_untimed() const { return untimed_threads_ > 0 && current().waived == Time::max(); }
  void wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                  const std::function<bool()>& ready);

  /// Callable from any process.
  void wake(const WaitQueue& queue);

private:
  struct Thread {
    std::string name;
    Occupancy* core = nullptr;
    const sc_core::sc_object* process = nullptr;
    LocalClock clock;
    sc_core::sc_event woken;
    const WaitQueue* queue = nullptr;
    std::string_view waiting_for;
    Time waived{};
  };

  Thread* caller() const;
  Thread& current() const;
  void report(const Thread& thread, bool running, std::string_view news,
              std::string_view detail = {}) const;

  Component& owner_;
  const Probes& probes_;
  Time thread_switch_;
  std::vector<Occupancy> cores_;
  std::vector<std::unique_ptr<Thread>> threads_;
  int untimed_threads_ = 0;
};

} // namespace laegis

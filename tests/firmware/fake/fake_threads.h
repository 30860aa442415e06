#pragma once

#include "models/abi/hal.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace laegis::test {

/// Cooperative threads in simulated time. Only the one that holds the baton runs, so every run is
/// the same. The test's own thread is the first, and is thrown any error or stall of the others.
class FakeThreads {
public:
  FakeThreads() = default;
  ~FakeThreads() { stop(); }

  Time now() const { return now_; }
  const std::string& current_name() const { return current_->name; }

  void spawn(std::string name, std::function<void()> body);
  void sleep(Time duration);
  void wait_until(const WaitQueue& queue, std::string_view what, const std::function<bool()>& ready,
                  Time wake_up = {});
  void wake(const WaitQueue& queue);

  /// Unwinds the other threads. Call it while all that they use still exists.
  void stop();

private:
  struct Thread {
    std::string name;
    std::pair<Time, Count> due{}; // equal times run in the order in which they were asked for
    const WaitQueue* queue = nullptr;
    std::string_view waiting_for{};
    std::condition_variable turn{};
    std::thread host{};
  };
  struct Stopped {};

  void schedule(Thread& thread, Time at);
  void yield();
  Thread& choose_next();
  void hand_to(Thread& thread);
  void await_turn(Thread& thread);

  Thread test_{"application"};
  std::list<Thread> others_;
  std::mutex baton_;
  Thread* current_ = &test_;
  Time now_{};
  Count requests_ = 0;
  std::exception_ptr error_;
  bool stopping_ = false;
};

} // namespace laegis::test

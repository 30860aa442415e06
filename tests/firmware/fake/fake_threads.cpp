#include "tests/firmware/fake/fake_threads.h"

#include "models/base/util/errors.h"

namespace laegis::test {
namespace {

/// Ends a livelock.
constexpr Time time_limit = 5s;

} // namespace

void FakeThreads::spawn(std::string name, std::function<void()> body) {
  Thread& thread = others_.emplace_back();
  thread.name = std::move(name);
  schedule(thread, now_);
  thread.host = std::thread{[this, &thread, run = std::move(body)] {
    try {
      await_turn(thread);
      run();
      wait_until(WaitQueue{}, "nothing", [] { return false; });
    } catch (const Stopped&) {
      return;
    } catch (...) {
      error_ = std::current_exception();
    }
    hand_to(test_);
  }};
}

void FakeThreads::sleep(Time duration) {
  schedule(*current_, now_ + duration);
  yield();
}

void FakeThreads::wait_until(const WaitQueue& queue, std::string_view what,
                             const std::function<bool()>& ready, Time wake_up) {
  while (!ready()) {
    current_->queue = &queue;
    current_->waiting_for = what;
    yield();
    sleep(wake_up);
  }
}

void FakeThreads::wake(const WaitQueue& queue) {
  if (test_.queue == &queue) {
    schedule(test_, now_);
  }
  for (Thread& thread : others_) {
    if (thread.queue == &queue) {
      schedule(thread, now_);
    }
  }
}

void FakeThreads::stop() {
  stopping_ = true;
  for (Thread& thread : others_) {
    hand_to(thread);
    thread.host.join();
  }
  current_ = &test_;
  others_.clear();
}

void FakeThreads::schedule(Thread& thread, Time at) {
  thread.queue = nullptr;
  thread.due = {at, ++requests_};
}

void FakeThreads::yield() {
  Thread& self = *current_;
  hand_to(error_ ? test_ : choose_next());
  await_turn(self);
}

FakeThreads::Thread& FakeThreads::choose_next() {
  Thread* next = test_.queue == nullptr ? &test_ : nullptr;
  for (Thread& thread : others_) {
    if (thread.queue == nullptr && (next == nullptr || thread.due < next->due)) {
      next = &thread;
    }
  }
  if (next == nullptr || next->due.first > time_limit) {
    const std::string cause = test_.queue == nullptr
                                  ? "the test has run out of time"
                                  : "the test waits for " + std::string{test_.waiting_for};
    error_ = std::make_exception_ptr(RunError({Status::stalled, "fake", cause}));
    return test_;
  }
  now_ = next->due.first;
  return *next;
}

void FakeThreads::hand_to(Thread& thread) {
  const std::lock_guard lock{baton_};
  current_ = &thread;
  thread.turn.notify_one();
}

void FakeThreads::await_turn(Thread& thread) {
  std::unique_lock lock{baton_};
  thread.turn.wait(lock, [&] { return current_ == &thread; });
  if (stopping_) {
    throw Stopped{};
  }
  if (error_) {
    std::rethrow_exception(error_);
  }
}

} // namespace laegis::test

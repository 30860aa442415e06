#include "models/cpu/core/scheduler.h"

#include "models/cpu/cpu_parameters.h"

namespace laegis {
namespace {

const Param<Time> thread_switch{every_model,
                                "cpu.thread_switch",
                                "2us",
                                {"0ns", "10ms"},
                                "What a sleeping thread pays to run again."};

} // namespace

Scheduler::Scheduler(Component& owner, Context& context)
    : owner_(owner), probes_(context.probes), thread_switch_(context.config[thread_switch]),
      cores_(context.config[core_count], Occupancy{context.stats.timer("cpu.cores.busy_ns")}) {
  context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
    for (const auto& thread : threads_) {
      if (thread->queue != nullptr) {
        waits.push_back("the " + thread->name + " thread waits for " +
                        std::string{thread->waiting_for});
      } else if (thread->process != nullptr) {
        waits.push_back("the " + thread->name + " thread works or sleeps");
      }
    }
  });
}

void Scheduler::spawn(const std::string& name, std::function<void()> body) {
  Thread& thread = *threads_.emplace_back(std::make_unique<Thread>());
  thread.name = name;
  thread.core = &cores_[(threads_.size() - 1) % cores_.size()];
  owner_.start_thread(name, [this, &thread, run = std::move(body)] {
    thread.process = sc_core::sc_get_current_process_b();
    report(thread, true, "starts");
    run();
    report(thread, false, "ends");
    thread.process = nullptr;
  });
}

Scheduler::Thread* Scheduler::caller() const {
  const sc_core::sc_object* process = sc_core::sc_get_current_process_b();
  if (process == nullptr) {
    return nullptr;
  }
  for (const auto& thread : threads_) {
    if (thread->process == process) {
      return thread.get();
    }
  }
  return nullptr;
}

Scheduler::Thread& Scheduler::current() const {
  Thread* thread = caller();
  if (thread == nullptr) {
    throw std::logic_error("the HAL was called from outside the TD's threads");
  }
  return *thread;
}

Time Scheduler::now() const {
  const Thread* thread = caller();
  return thread != nullptr ? thread->clock.time() : global_time();
}

void Scheduler::work(Time duration) {
  if (duration > Time{} && !is_untimed()) {
    Thread& thread = current();
    const Time waived = std::min(duration, thread.waived);
    thread.waived -= waived;
    duration -= waived;
    if (threads_.size() > cores_.size()) {
      thread.clock.synchronize(); // a shared core goes to whoever asks first in simulated time
    }
    thread.clock.advance_to(thread.core->book(thread.clock.time(), duration));
  }
}

Time Scheduler::waive(Time duration) {
  const Time left = std::exchange(current().waived, duration);
  untimed_threads_ += (duration == Time::max() ? 1 : 0) - (left == Time::max() ? 1 : 0);
  return left;
}

void Scheduler::wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                           const std::function<bool()>& ready) {
  Thread& thread = current();
  thread.clock.synchronize();
  while (!ready()) {
    thread.queue = &queue;
    thread.waiting_for = what;
    report(thread, false, "waits for ", what);
    sc_core::wait(thread.woken);
    report(thread, true, "wakes");
    if (wait_mode == WaitMode::sleep) {
      work(thread_switch_);
    }
    thread.clock.synchronize();
  }
}

void Scheduler::wake(const WaitQueue& queue) {
  for (const auto& thread : threads_) {
    if (thread->queue == &queue) {
      thread->queue = nullptr;
      thread->woken.notify();
    }
  }
}

void Scheduler::report(const Thread& thread, bool running, std::string_view news,
                       std::string_view detail) const {
  if (probes_.depth.has_listeners()) {
    probes_.depth({thread.clock.time(), "cpu.threads." + thread.name, running ? 1U : 0U});
  }
  if (probes_.log.has_listeners()) {
    probes_.log({thread.clock.time(), "cpu.threads", LogLevel::trace,
                 (thread.name + " ").append(news).append(detail)});
  }
}

} // namespace laegis

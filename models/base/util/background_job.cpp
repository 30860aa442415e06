#include "models/base/util/background_job.h"

#include <sched.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

namespace laegis {
namespace {

/// A new thread inherits this. The handlers expect to interrupt the simulation's own thread.
class BlockedSignals {
public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

unsigned runs_at_once = 1;

} // namespace

unsigned available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<unsigned>(CPU_COUNT(&allowed))
             : std::max(std::thread::hardware_concurrency(), 1U); // over 1,024 cores
}

bool BackgroundJob::has_spare_core() { return available_cores() / 2 >= runs_at_once; }

void BackgroundJob::share_cores_among(unsigned runs) { runs_at_once *= runs; }

struct BackgroundJob::Pending {
  std::future<void> end;
};

BackgroundJob::BackgroundJob() : pending_(std::make_unique<Pending>()) {}
BackgroundJob::~BackgroundJob() = default;

void BackgroundJob::start(std::function<void()> job) {
  finish();
  const BlockedSignals blocked;
  constexpr auto deferred = std::launch::deferred; // also if the host refuses a thread
  pending_->end =
      std::async(has_spare_core() ? std::launch::async | deferred : deferred, std::move(job));
}

void BackgroundJob::finish() {
  if (pending_->end.valid()) {
    pending_->end.get();
  }
}

bool BackgroundJob::is_running() const {
  return pending_->end.valid() &&
         pending_->end.wait_for(std::chrono::seconds{}) == std::future_status::timeout;
}

} // namespace laegis

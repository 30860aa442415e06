// The program's clocks and sleeps are in simulated time, so its own timings mean something and a
// run repeats.
#include "platform/cuda/toolkit/runtime/link.h"

#include <sys/time.h>
#include <unistd.h>

#include <ctime>

namespace {

constexpr std::uint64_t second = 1'000'000'000;

/// Reading a clock takes a little time, so a loop that waits for one ends.
std::uint64_t read_ns() { return laegis::cuda::pass_ns(30); }

void sleep_ns(std::uint64_t duration) {
  laegis::cuda::pass_ns(duration);
  laegis::cuda::call(laegis::cuda::Call::pass_time);
}

} // namespace

extern "C" {

int clock_gettime(clockid_t, timespec* now) noexcept {
  const std::uint64_t ns = read_ns();
  *now = {static_cast<time_t>(ns / second), static_cast<long>(ns % second)};
  return 0;
}

int gettimeofday(timeval* now, void*) noexcept {
  const std::uint64_t ns = read_ns();
  *now = {static_cast<time_t>(ns / second), static_cast<long>(ns % second / 1000)};
  return 0;
}

time_t time(time_t* also) noexcept {
  const auto now = static_cast<time_t>(read_ns() / second);
  return also != nullptr ? *also = now : now;
}

clock_t clock() noexcept { return static_cast<clock_t>(read_ns() / (second / CLOCKS_PER_SEC)); }

int nanosleep(const timespec* duration, timespec*) {
  sleep_ns(static_cast<std::uint64_t>(duration->tv_sec) * second +
           static_cast<std::uint64_t>(duration->tv_nsec));
  return 0;
}

int usleep(useconds_t duration) {
  sleep_ns(std::uint64_t{duration} * 1000);
  return 0;
}

unsigned sleep(unsigned seconds) {
  sleep_ns(seconds * second);
  return 0;
}
}

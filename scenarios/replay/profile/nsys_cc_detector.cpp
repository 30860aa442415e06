#include "scenarios/replay/profile/nsys_cc_detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace laegis::nsys {
namespace {

// Each lies between what an H100 shows without CC and with it.
constexpr Time slow_context = 700ms; // 0.16 to 0.19 s, and 1.14 to 1.18 s
constexpr Time slow_launch = 8us;    // the fastest: under 5 us, and over 10 us
constexpr Time slow_copy = 18us;     // the fastest: 8 us, and over 23 us
constexpr Time late_start = 4us;     // after the call returns: under 2 us, and 7 us

/// A longer call was busy with something else, such as loading a module.
constexpr Time ordinary_call = 100us;

/// It may have if it has no name.
bool has_cc_mode(const std::string& device) {
  constexpr std::array families{"H100", "H200", "H800", "H20", "B100", "B200", "B300", "RTX PRO"};
  return device.empty() || std::ranges::any_of(families, [&](const char* family) {
           return device.find(family) != std::string::npos;
         });
}

void keep_minimum(std::optional<Time>& least, Time time) {
  least = std::min(least.value_or(time), time);
}

} // namespace

void CcDetector::observe(const Call& call) {
  allocates_pinned_ = allocates_pinned_ || call.function->kind == Function::Kind::pinned_allocation;
  allocates_managed_ =
      allocates_managed_ || call.function->kind == Function::Kind::managed_allocation;
  for (const GpuWork& work : call.work) {
    copies_pinned_ = copies_pinned_ || work.copy.pinned;
    if (work.touches_managed_memory && !first_managed_copy_) {
      first_managed_copy_ = work.row;
    }
    observe_timing(call, work);
  }
}

void CcDetector::observe_timing(const Call& call, const GpuWork& work) {
  const Time duration = call.end - call.start;
  if (work.kind == GpuWork::Kind::kernel) {
    keep_minimum(fastest_launch_, duration);
  } else if (work.kind == GpuWork::Kind::copy) {
    keep_minimum(fastest_copy_, duration);
  }
  // A first launch goes on after its push, so its kernel seems prompt.
  const bool is_first = work.kind == GpuWork::Kind::kernel && launched_.insert(work.name).second;
  if (!is_first && gpu_busy_until_ <= call.end && work.start >= call.end &&
      duration < ordinary_call) {
    ++(work.start - call.end >= late_start ? late_starts_ : prompt_starts_);
  }
  gpu_busy_until_ = std::max(gpu_busy_until_, work.end);
}

std::optional<std::string> CcDetector::reason(Time context_creation,
                                              const std::vector<std::string>& devices) const {
  if (copies_pinned_) { // a GPU in CC mode cannot reach the application's memory
    return std::nullopt;
  }
  if (allocates_pinned_ && !allocates_managed_ && first_managed_copy_) {
    return fmt::format("the program allocates pinned memory and no managed memory, yet the copy at "
                       "row {} uses Managed memory, which is what CC puts in pinned memory's place",
                       *first_managed_copy_);
  }
  if ((devices.empty() || std::ranges::any_of(devices, has_cc_mode)) &&
      context_creation >= slow_context && fastest_launch_.value_or(slow_launch) >= slow_launch &&
      fastest_copy_.value_or(slow_copy) >= slow_copy && late_starts_ >= prompt_starts_) {
    const auto fastest = [](std::string_view call, std::optional<Time> time) {
      return time ? fmt::format(", no {} took less than {} us", call, *time / 1us) : "";
    };
    return fmt::format("its timing has the marks of CC: creating the context took {} ms{}{}, and "
                       "an idle GPU was late to start {} of {} times",
                       context_creation / 1ms, fastest("launch", fastest_launch_),
                       fastest("copy", fastest_copy_), late_starts_, late_starts_ + prompt_starts_);
  }
  return std::nullopt;
}

} // namespace laegis::nsys

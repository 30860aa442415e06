#pragma once

#include "scenarios/replay/profile/nsys_rows.h"

namespace laegis::nsys {

/// Tells a trace that was recorded under confidential computing. No column says so.
class CcDetector {
public:
  void observe(const Call& call);

  /// Why the trace looks so, if it does.
  std::optional<std::string> reason(Time context_creation,
                                    const std::set<std::string, std::less<>>& devices) const;

private:
  void observe_timing(const Call& call, const GpuWork& work);

  bool allocates_pinned_ = false;
  bool allocates_managed_ = false;
  bool copies_pinned_ = false;
  std::optional<Count> first_managed_copy_; // its line

  std::optional<Time> fastest_launch_;
  std::optional<Time> fastest_copy_;
  Time gpu_busy_until_{};
  Count prompt_starts_ = 0; // of work given to an idle GPU
  Count late_starts_ = 0;
};

} // namespace laegis::nsys

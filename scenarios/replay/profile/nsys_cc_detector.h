#pragma once

#include "scenarios/replay/profile/formats/profile.h"

namespace laegis::nsys {

/// Tells a trace that was recorded under confidential computing. No column says so.
class CcDetector {
public:
  void observe(const Call& call);

  /// Why the trace looks so, if it does.
  std::optional<std::string> reason(Time context_creation,
                                    const std::vector<std::string>& devices) const;

private:
  void observe_timing(const Call& call, const GpuWork& work);

  bool allocates_pinned_ = false;
  bool allocates_managed_ = false;
  bool copies_pinned_ = false;
  std::optional<Id> first_managed_copy_; // its row

  std::optional<Time> fastest_launch_;
  std::optional<Time> fastest_copy_;
  std::set<const std::string*> launched_;
  Time gpu_busy_until_ = Time::min();
  Count prompt_starts_ = 0; // of work given to an idle GPU
  Count late_starts_ = 0;
};

} // namespace laegis::nsys

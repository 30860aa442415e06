#pragma once

#include "scenarios/replay/profile/formats/profile.h"
#include "scenarios/replay/profile/time_by_name.h"

namespace laegis::nsys {

/// How far the host's and the GPU's clocks may disagree in one trace.
inline constexpr Time clock_skew = 1ms;

/// What the GPU did in a profile, before a graph's nodes are joined.
struct WorkCounts {
  Count kernels = 0;
  Count memsets = 0;
  Count device_copies = 0;
  Bytes uploaded;
  Bytes downloaded;
  Bytes within_gpu;
  Bytes to_peers;
  Count without_call = 0;
  Count launches_without_work = 0;
  Count transfers_without_work = 0;
  Count of_no_process = 0;
};

/// The calls of one process in the order of their starts, each joined with its GPU work.
/// Refuses rows that cannot be of one run.
class Trace {
public:
  /// `process` may be 0 if there is only one.
  Trace(Profile profile, Id process);

  std::span<const Call> calls() const { return profile_.calls; }
  const Origin& work_origin() const { return profile_.work_origin; }
  const std::vector<std::string>& devices() const { return devices_; }
  const WorkCounts& counts() const { return counts_; }
  /// The GPU work that no call has.
  const TimeByName& left_out() const { return left_out_; }
  const TimeByName& unknown_work() const { return unknown_work_; }
  bool has_migrations() const { return has_migrations_; }

private:
  void keep_process(Id process);
  void count_work();
  void claim_work();
  void check_match(const Call& call, const GpuWork& work) const;
  void check_launches();
  void stand_in_for_missing_calls(std::vector<GpuWork*> unclaimed);
  void align_clocks();
  void join_poll_loops();
  void find_awaited_work();

  Profile profile_;
  std::vector<std::string> devices_;
  WorkCounts counts_;
  TimeByName left_out_;
  TimeByName unknown_work_; // that of it which is no migration
  bool has_migrations_ = false;
};

} // namespace laegis::nsys

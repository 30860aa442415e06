#pragma once

#include "scenarios/replay/profile/nsys_changes.h"
#include "scenarios/replay/profile/nsys_costs.h"
#include "scenarios/replay/profile/nsys_dearest_calls.h"
#include "scenarios/replay/profile/nsys_streams.h"
#include "scenarios/replay/profile/nsys_summary.h"

namespace laegis::nsys {

/// How long something took in the trace, and in its replay.
struct TracedAndReplayed {
  Time traced{};
  Time replayed{};
};

struct Totals {
  TracedAndReplayed measured;  // from the first launch or copy to the wait for the last
  TracedAndReplayed whole_run; // from the first call to the end of the last
  TracedAndReplayed context_creation;
  TracedAndReplayed copy_calls;
  TracedAndReplayed launch_calls;
  TracedAndReplayed allocation_calls;
  Time added_to_events{};
  Time held_other_threads{}; // added to calls while another thread had work to issue
  TimeByName unmodelled;
  TimeByName failed;
  TimeByName unknown_waits; // those of the unmodelled that ended with the work of a stream
  DearestCalls dearest;
};

/// Makes a trace's calls again. Each takes the model's time, less the model's time `without_cc`,
/// plus what it took in the trace apart from waiting for earlier work. The GPU keeps its traced
/// gaps.
class Replay {
public:
  struct Settings {
    Time added_within_gpu;
    Change change;
    bool keeps_fast_copies; // those that beat the modelled link
    bool keeps_peer_copies;
  };

  Replay(Runtime& runtime, const CallCosts& without_cc, const TraceSummary& summary,
         const Settings& settings);

  Totals run(const Trace& trace);

private:
  /// The part of a call, in the trace's time, that no call before it covers.
  struct Interval {
    Time from;
    Time until;

    Time after(Time time) const { return until - std::clamp(time, from, until); }
    Time length() const { return until - from; }
  };

  Interval advance_to_call(const Call& call);
  void play_calls_ended_by(Time time);
  void play_host_call(const Call& call);
  Time wait(const Call& call, Interval interval);
  void wait_for_all();
  void allocate(Time traced, Time without_cc, Time here);
  void issue(const Call& call);
  /// In the trace, the call spent `own` on this work from `issued`, which is now.
  void copy(const Call& call, const GpuWork& work, StreamMap::Place place, bool blocking,
            Time issued, Time own);
  bool beats_model(const GpuWork& work, bool blocking, Time own);
  void copy_as_traced(const GpuWork& work, StreamMap::Place place, bool blocking, Time issued,
                      Time own);
  void hold_as_traced(const GpuWork& work, StreamMap::Place place, Time issued, Time own);
  void copy_to_peer(const GpuWork& work, StreamMap::Place place, Time issued, Time own);
  void hold_until_start(const GpuWork& work, StreamMap::Place place, Time issued, Time own);
  /// For as much longer as the traced copy took than the model's without CC.
  void hold_for_rest(const GpuWork& work, Stream stream, Time modelled);
  Stream idle_stream(unsigned gpu);
  void note_call_time(const Call& call, const GpuWork& work, Time replayed);
  void note_added(const Call& call, Time added);
  void launch(const Call& call, const GpuWork& work, StreamMap::Place place, Time issued, Time own);
  /// A kernel that starts as long after `ready` as the work did, or as long after now as it did
  /// after `issued` if it was not queued.
  Kernel paced(std::string_view name, Time duration, const GpuWork& work, Time ready, Time issued,
               Time own) const;
  void note_completion(Time traced);

  Runtime& runtime_;
  const CallCosts& without_cc_;
  const TraceSummary& summary_;
  Time added_within_gpu_;
  Change change_;
  bool keeps_fast_copies_;
  bool keeps_peer_copies_;
  /// Of the modelled ones, by GPU and whether they are uploads.
  std::map<std::pair<unsigned, bool>, Time> copies_end_;
  /// The last call that issued work, and what the replay added to it.
  std::pair<Call, Time> last_issue_;
  std::map<unsigned, Stream> idle_streams_;
  SetUpCosts set_up_;
  ScratchArrays scratch_;
  StreamMap streams_;

  Time reached_{};
  /// Calls without GPU work are played when they end, so that one thread's wait holds up no other.
  std::multimap<Time, Call> open_calls_;
  std::set<Count> polling_threads_;
  std::set<std::pair<unsigned, std::string_view>> loaded_kernels_; // on each GPU
  std::optional<TracedAndReplayed> first_issue_;
  Totals totals_;
};

} // namespace laegis::nsys

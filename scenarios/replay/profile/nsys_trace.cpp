#include "scenarios/replay/profile/nsys_trace.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "scenarios/replay/profile/nsys_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace laegis::nsys {
namespace {

/// Work that starts this soon after other work ends, and was otherwise ready, waited for it.
constexpr Time longest_handover = 50us;

/// A graph's nodes cost the host one launch, so each run of them between copies becomes one.
std::span<GpuWork> joined(std::span<GpuWork> nodes) {
  std::size_t last = 0;
  for (const GpuWork& node : nodes.subspan(1)) {
    if (nodes[last].kind != GpuWork::Kind::copy && node.kind != GpuWork::Kind::copy) {
      nodes[last].end = std::max(nodes[last].end, node.end);
    } else {
      nodes[++last] = node;
    }
  }
  return nodes.first(last + 1);
}

/// The driver's call within the runtime's has the same correlation, and a later start.
bool is_earlier(const Call& a, const Call& b) {
  return a.start != b.start ? a.start < b.start : a.end > b.end;
}

/// `work` is in the order of its correlations, and the calls mostly are, so `likely` is tried
/// first.
std::span<GpuWork> work_of(Id correlation, std::span<GpuWork> work, std::size_t likely) {
  const bool is_near = likely > 0 && likely + 1 < work.size() &&
                       work[likely - 1].correlation < correlation &&
                       correlation < work[likely + 1].correlation;
  return std::ranges::equal_range(is_near ? work.subspan(likely, 1) : work, correlation, {},
                                  &GpuWork::correlation);
}

/// A profile is nearly always in order, and a stable sort takes half as much memory again.
template <class Row, class Order>
void put_in_order(std::vector<Row>& rows, Order is_before) {
  if (!std::ranges::is_sorted(rows, is_before)) {
    std::ranges::stable_sort(rows, is_before);
  }
}

} // namespace

Trace::Trace(Profile profile, Id process) : profile_(std::move(profile)) {
  keep_process(process);
  count_work();
  put_in_order(profile_.calls, is_earlier);
  put_in_order(profile_.work, [](const GpuWork& a, const GpuWork& b) {
    return std::pair{a.correlation, a.start} < std::pair{b.correlation, b.start};
  });
  claim_work();
  join_poll_loops();
  find_awaited_work();
  find_changes(profile_.calls);
}

void Trace::keep_process(Id process) {
  std::map<Id, Count> calls;
  for (const Call& call : profile_.calls) {
    ++calls[call.process];
  }
  const bool work_has_processes = std::ranges::any_of(profile_.work, &GpuWork::process);
  if (work_has_processes) { // others only asked about the GPU
    std::erase_if(calls, [&](const auto& each) { return !profile_.devices.contains(each.first); });
  }
  std::vector<std::string> listed;
  listed.reserve(calls.size());
  for (const auto& [id, count] : calls) {
    listed.push_back(fmt::format("{} ({} calls)", id, count));
  }
  const std::string& file = profile_.calls_origin.file;
  if (calls.size() > 1 && !work_has_processes) {
    throw InputError(fmt::format(
        "{}: it has the processes {}, and does not say whose each piece of GPU work is. "
        "Give one process's trace, or run `nsys export --type sqlite` and choose one with "
        "workload.process",
        file, join(listed)));
  }
  if (!calls.empty() && (process != 0 ? !calls.contains(process) : calls.size() > 1)) {
    throw InputError(fmt::format("{}: choose one of its processes with workload.process: {}", file,
                                 join(listed)));
  }
  process = process != 0 || calls.empty() ? process : calls.begin()->first;
  std::erase_if(profile_.calls, [&](const Call& call) { return call.process != process; });
  counts_.of_no_process =
      static_cast<Count>(std::ranges::count_if(profile_.work, [&](const GpuWork& work) {
        return work_has_processes && !calls.contains(work.process);
      }));
  process = work_has_processes ? process : 0;
  std::erase_if(profile_.work, [&](const GpuWork& work) { return work.process != process; });
  devices_ = profile_.devices[process];
  for (GpuWork& work : profile_.work) { // two GPUs may give their streams one number
    work.stream ^= Id{work.gpu} << 26;
  }
}

void Trace::count_work() {
  using enum GpuWork::Kind;
  for (const GpuWork& work : profile_.work) {
    switch (work.kind) {
    case kernel:
    case graph: ++counts_.kernels; break;
    case memset: ++counts_.memsets; break;
    case copy: (work.copy.upload ? counts_.uploaded : counts_.downloaded) += work.copy.size; break;
    case device_copy:
      ++counts_.device_copies;
      counts_.within_gpu += work.copy.size;
      break;
    case peer_copy: counts_.to_peers += work.copy.size; break;
    default:
      has_migrations_ = has_migrations_ || work.kind == migration;
      left_out_.add(*work.name, work.end - work.start);
      if (work.kind != migration) {
        unknown_work_.add(*work.name, work.end - work.start);
      }
    }
  }
  std::erase_if(profile_.work, [](const GpuWork& work) { return work.kind >= migration; });
}

void Trace::claim_work() {
  std::vector<bool> is_claimed(profile_.work.size());
  std::size_t next = 0;
  for (Call& call : profile_.calls) {
    const std::span<GpuWork> own = work_of(call.correlation, profile_.work, next);
    const auto first = static_cast<std::size_t>(own.data() - profile_.work.data());
    next = first + own.size();
    if (call.correlation == 0 || own.empty() || is_claimed[first]) {
      continue;
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      check_match(call, own[i]);
      is_claimed[first + i] = true;
    }
    call.work = joined(own);
  }
  check_launches();
  align_clocks();
  std::vector<GpuWork*> unclaimed;
  for (std::size_t i = 0; i < is_claimed.size(); ++i) {
    if (!is_claimed[i]) {
      unclaimed.push_back(&profile_.work[i]);
    }
  }
  stand_in_for_missing_calls(std::move(unclaimed));
}

void Trace::check_match(const Call& call, const GpuWork& work) const {
  const Function& function = *call.function;
  const auto refuse = [&](std::string_view cause) {
    profile_.work_origin.refuse(work.row, fmt::format("this row's CorrId is that of {} at {}, {}; "
                                                      "the calls and the work are not from one run",
                                                      function.name,
                                                      profile_.calls_origin.at(call.row), cause));
  };
  if (function.kind == Function::Kind::launch && work.kind == GpuWork::Kind::copy) {
    refuse("which copies nothing");
  }
  if (function.kind == Function::Kind::device_wait) {
    refuse("which gives the GPU no work");
  }
  if (work.start + clock_skew < call.start) {
    refuse("which began after it");
  }
  if (work.kind == GpuWork::Kind::copy && !function.asynchronous &&
      (!work.copy.upload || work.copy.pinned) && work.end > call.end + clock_skew) {
    refuse("which must wait for it and returned before it ended");
  }
}

void Trace::check_launches() {
  using enum Function::Kind;
  Count open_captures = 0;
  std::optional<Time> last_issue_end;
  const Call* bare_graph = nullptr;
  bool has_graph_work = false;
  for (const Call& call : profile_.calls) {
    const Function::Kind kind = call.function->kind;
    if (!call.work.empty()) {
      last_issue_end = call.end;
      has_graph_work = has_graph_work || kind == graph_launch;
    } else if (call.result != 0) {
      continue;
    } else if (kind == begin_capture || kind == end_capture) {
      open_captures =
          kind == begin_capture ? open_captures + 1 : std::max<Count>(open_captures, 1) - 1;
    } else if ((kind == launch || kind == graph_launch || kind == transfer) && open_captures == 0 &&
               call.end > last_issue_end) { // or it is the driver's half of a runtime call
      ++(kind == transfer ? counts_.transfers_without_work : counts_.launches_without_work);
      bare_graph = kind == graph_launch && bare_graph == nullptr ? &call : bare_graph;
    }
  }
  if (bare_graph != nullptr && !has_graph_work) {
    profile_.calls_origin.refuse(
        bare_graph->row,
        "the profile has no work of this graph's, nor of any other's. Record it with "
        "`nsys profile --cuda-graph-trace=node`, or give the SQLite export");
  }
  if (!last_issue_end) {
    throw InputError(
        fmt::format("{}: no GPU work belongs to a call of {}, so there is nothing to replay",
                    profile_.work_origin.file, profile_.calls_origin.file));
  }
}

/// Each is made as late as it can be: as its work starts, but before its stream's next is issued.
void Trace::stand_in_for_missing_calls(std::vector<GpuWork*> unclaimed) {
  counts_.without_call = unclaimed.size();
  if (unclaimed.empty()) {
    return;
  }
  std::map<Id, std::map<Time, Time>> issues; // by stream, and by the start of the work
  for (const Call& call : profile_.calls) {
    for (const GpuWork& work : call.work) {
      issues[work.stream].emplace(work.start, call.start);
    }
  }
  std::ranges::stable_sort(unclaimed, {}, &GpuWork::start);
  std::vector<Call> all;
  all.reserve(unclaimed.size() + profile_.calls.size());
  for (GpuWork* work : unclaimed) {
    const std::map<Time, Time>& own = issues[work->stream];
    const auto next = own.upper_bound(work->start);
    const Time at = next != own.end() ? std::min(work->start, next->second) : work->start;
    all.push_back({.start = at, .end = at, .work = {work, 1}});
  }
  all.insert(all.end(), profile_.calls.begin(), profile_.calls.end());
  std::ranges::stable_sort(all, {}, &Call::start);
  profile_.calls = std::move(all);
}

/// Work cannot begin before its call. If more than a few pieces seem to, the GPU's clock is early.
void Trace::align_clocks() {
  constexpr Time least_lag = 2us;
  std::vector<Time> lags;
  for (const Call& call : profile_.calls) {
    if (!call.work.empty()) {
      lags.push_back(call.work.front().start - call.start);
    }
  }
  const auto low = lags.begin() + std::ssize(lags) / 20;
  std::ranges::nth_element(lags, low);
  if (*low < Time{}) {
    for (GpuWork& work : profile_.work) {
      work.start += least_lag - *low;
      work.end += least_lag - *low;
    }
  }
}

/// Polls in quick succession that stop as some work ends were a wait for it, which CC may shorten.
void Trace::join_poll_loops() {
  constexpr Time longest_pause = 200us;
  constexpr std::size_t fewest_polls = 3;
  std::vector<Time> ends;
  std::map<Id, std::vector<Call*>> loops; // by thread
  const auto close = [&](std::vector<Call*>& loop) {
    if (loop.size() >= fewest_polls && loop.back()->result == 0) {
      const auto ended = std::ranges::lower_bound(ends, loop[loop.size() - 2]->start);
      if (ended != ends.end() && *ended <= loop.back()->end + longest_handover) {
        loop.front()->end = loop.back()->end;
        loop.front()->result = 0;
        loop.front()->is_poll_loop = true;
        std::for_each(loop.begin() + 1, loop.end(), [](Call* poll) { poll->end = Time::min(); });
      }
    }
    loop.clear();
  };
  for (const GpuWork& work : profile_.work) {
    ends.push_back(work.end);
  }
  put_in_order(ends, std::less{});
  for (Call& call : profile_.calls) {
    std::vector<Call*>& loop = loops[call.thread];
    const bool polls = call.function != nullptr && call.function->polls && call.work.empty();
    if (!loop.empty() && (!polls || call.start - loop.back()->end > longest_pause)) {
      close(loop);
    }
    if (polls) {
      loop.push_back(&call);
    }
  }
  for (auto& [thread, loop] : loops) {
    close(loop);
  }
  std::erase_if(profile_.calls, [](const Call& call) { return call.end == Time::min(); });
}

void Trace::find_awaited_work() {
  std::map<Id, Time> stream_ends;
  std::multimap<Time, GpuWork*> by_end; // of the work that has been issued, and may still run
  for (const Call& call : profile_.calls) {
    by_end.erase(by_end.begin(), by_end.upper_bound(call.start));
    for (GpuWork& work : call.work) {
      Time& stream_end = stream_ends.try_emplace(work.stream, call.start).first->second;
      const Time earliest = std::max({stream_end, call.end, work.start - longest_handover});
      const auto later = by_end.upper_bound(work.start);
      if (later != by_end.begin() && std::prev(later)->first > earliest) {
        work.awaited = std::prev(later)->second;
        std::prev(later)->second->is_awaited = true;
      }
      stream_end = std::max(stream_end, work.end);
      by_end.emplace(work.end, &work);
    }
  }
}

} // namespace laegis::nsys

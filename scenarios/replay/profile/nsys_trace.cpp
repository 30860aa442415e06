#include "scenarios/replay/profile/nsys_trace.h"

#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::nsys {

void TimeByName::add(std::string_view name, Time time) {
  Entry& entry = entries_[std::string{name}];
  ++entry.count;
  entry.time += time;
}

void TimeByName::add(const TimeByName& other) {
  for (const auto& [name, entry] : other.entries_) {
    entries_[name].count += entry.count;
    entries_[name].time += entry.time;
  }
}

Count TimeByName::count() const {
  Count sum = 0;
  for (const auto& [name, entry] : entries_) {
    sum += entry.count;
  }
  return sum;
}

Time TimeByName::time() const {
  Time sum{};
  for (const auto& [name, entry] : entries_) {
    sum += entry.time;
  }
  return sum;
}

std::string TimeByName::to_text() const {
  std::vector<std::pair<std::string, Entry>> sorted{entries_.begin(), entries_.end()};
  std::ranges::stable_sort(sorted, std::greater{},
                           [](const auto& each) { return each.second.time; });
  std::vector<std::string> items;
  items.reserve(sorted.size());
  for (const auto& [name, entry] : sorted) {
    items.push_back(fmt::format("{} ({}, {:.3f} ms)", name, entry.count,
                                std::chrono::duration<double, std::milli>{entry.time}.count()));
  }
  return join(items);
}

Trace::Trace(const std::filesystem::path& api, const std::filesystem::path& gpu)
    : api_(api), gpu_(gpu) {}

std::optional<Call> Trace::next() {
  std::optional<Call> call = api_.next();
  if (!call) {
    finish();
    return std::nullopt;
  }
  highest_correlation_ = std::max(highest_correlation_, call->correlation);
  // Work cannot begin before its call does, so the call of such a row is not in the report.
  while (!waiting_.empty() && waiting_.begin()->first < call->correlation &&
         waiting_.begin()->second.start + clock_skew < call->start) {
    leave_out(waiting_.extract(waiting_.begin()).mapped());
  }
  fill_window();
  claim_work(*call);
  check_launch(*call);
  return call;
}

void Trace::fill_window() {
  while (!gpu_ended_ && waiting_.size() < window) {
    const std::optional<GpuWork> work = gpu_.next();
    if (!work) {
      gpu_ended_ = true;
    } else if (work->correlation == 0 || work->kind == GpuWork::Kind::migration ||
               work->kind == GpuWork::Kind::other) {
      leave_out(*work);
    } else {
      waiting_.emplace_hint(waiting_.end(), work->correlation, *work);
    }
  }
}

void Trace::claim_work(Call& call) {
  const auto [first, last] = waiting_.equal_range(call.correlation);
  for (auto row = first; row != last; ++row) {
    const GpuWork& work = row->second;
    check_match(call, work);
    if (!call.work.empty() && call.work.back().kind != GpuWork::Kind::copy &&
        work.kind != GpuWork::Kind::copy) { // a graph's nodes cost the host one launch
      call.work.back().end = std::max(call.work.back().end, work.end);
    } else {
      call.work.push_back(work);
    }
  }
  waiting_.erase(first, last);
}

void Trace::check_match(const Call& call, const GpuWork& work) const {
  const Function& function = *call.function;
  const auto refuse = [&](std::string_view cause) {
    gpu_.refuse_at(work.line,
                   fmt::format("this row's CorrId is that of {} at {}:{}, {}; the two files are "
                               "not from one run",
                               function.name, api_.path().string(), call.line, cause));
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

void Trace::check_launch(const Call& call) {
  const Function::Kind kind = call.function->kind;
  if (!call.work.empty()) {
    last_issue_end_ = call.end;
    first_bare_launch_.reset();
  } else if (call.result != 0) {
    return;
  } else if (kind == Function::Kind::begin_capture) {
    ++open_captures_;
  } else if (kind == Function::Kind::end_capture && open_captures_ > 0) {
    --open_captures_;
  } else if (kind == Function::Kind::launch && open_captures_ == 0 && !first_bare_launch_ &&
             call.end > last_issue_end_) { // or it is the driver's half of a runtime call
    first_bare_launch_ = call.line;
  }
}

void Trace::leave_out(const GpuWork& work) {
  const bool is_migration = work.kind == GpuWork::Kind::migration;
  has_migrations_ = has_migrations_ || is_migration;
  left_out_.add(is_migration || work.kind == GpuWork::Kind::other ? work.name
                                                                  : "GPU work without a call",
                work.end - work.start);
}

void Trace::finish() {
  for (fill_window(); !waiting_.empty(); fill_window()) {
    const GpuWork work = waiting_.extract(waiting_.begin()).mapped();
    if (work.correlation > highest_correlation_) {
      api_.refuse_at(api_.line(),
                     fmt::format("the file ends before the call with CorrID {}, which {}:{} needs; "
                                 "it is cut short, or the two files are not from one run",
                                 work.correlation, gpu_.path().string(), work.line));
    }
    leave_out(work);
  }
  if (first_bare_launch_) {
    gpu_.refuse_at(gpu_.line(),
                   fmt::format("the file ends without the kernel that {}:{} launched; it is cut "
                               "short, or the two files are not from one run",
                               api_.path().string(), *first_bare_launch_));
  }
  if (!last_issue_end_) {
    gpu_.refuse_at(gpu_.line(), fmt::format("no row up to here belongs to a call of {}, so there "
                                            "is nothing to replay",
                                            api_.path().string()));
  }
}

} // namespace laegis::nsys

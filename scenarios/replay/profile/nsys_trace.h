#pragma once

#include "scenarios/replay/profile/nsys_rows.h"

namespace laegis::nsys {

/// How far the host's and the GPU's clocks may disagree in one trace.
inline constexpr Time clock_skew = 1ms;

/// How often each thing occurred, and how long it took.
class TimeByName {
public:
  void add(std::string_view name, Time time);
  void add(const TimeByName& other);

  Count count() const;
  Time time() const;
  /// The longest first: "cuInit (1, 20.000 ms), ...".
  std::string to_text() const;

private:
  struct Entry {
    Count count = 0;
    Time time{};
  };
  std::map<std::string, Entry> entries_;
};

/// The calls of a program in the order of their starts, each joined with its GPU work.
/// Refuses two reports that cannot be the whole of one run.
class Trace {
public:
  /// How many rows of the GPU's report are held while they wait for their calls.
  static constexpr std::size_t window = 65536;

  Trace(const std::filesystem::path& api, const std::filesystem::path& gpu);

  std::optional<Call> next();

  const ApiReport& api() const { return api_; }
  const GpuReport& gpu() const { return gpu_; }
  /// The GPU work so far that `next` did not return.
  const TimeByName& left_out() const { return left_out_; }
  bool has_migrations() const { return has_migrations_; }

private:
  void fill_window();
  void claim_work(Call& call);
  void check_match(const Call& call, const GpuWork& work) const;
  void check_launch(const Call& call);
  void leave_out(const GpuWork& work);
  void finish();

  ApiReport api_;
  GpuReport gpu_;
  std::multimap<Count, GpuWork> waiting_; // by correlation ID
  bool gpu_ended_ = false;
  TimeByName left_out_;
  bool has_migrations_ = false;
  Count highest_correlation_ = 0;
  Count open_captures_ = 0;
  std::optional<Time> last_issue_end_;
  std::optional<Count> first_bare_launch_; // its line, if no call has had GPU work since
};

} // namespace laegis::nsys

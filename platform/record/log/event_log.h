#pragma once

#include "models/sim/outcome.h"
#include "models/sim/probes.h"
#include "platform/record/log/log_filter.h"

#include <iosfwd>
#include <map>

namespace laegis {

/// Writes `--log` in order of simulated time. A thread may be ahead of the kernel's time but never
/// behind it, so a line is held until that reaches it, and no longer.
class EventLog {
public:
  EventLog(const LogFilter& filter, Probes& probes, std::ostream& out);
  EventLog(const EventLog&) = delete;
  EventLog& operator=(const EventLog&) = delete;
  /// Writes what is still held, however the run ended.
  ~EventLog();

  void write_up_to(Time time);
  void finish(const Outcome& outcome);

private:
  /// `text()` is called only if the line passes the filter.
  template <class Text>
  void add(Time time, std::string_view component, LogLevel level, Text text);
  void add_message(const CipherEvent& message, std::string_view verb);
  bool passes(std::string_view component, LogLevel level);

  const LogFilter& filter_;
  std::ostream& out_;
  std::map<std::string, std::optional<LogLevel>, std::less<>> levels_; // of all that have spoken
  std::multimap<Time, std::string> held_;
  Time latest_{};
  Count batches_ = 0;
};

} // namespace laegis

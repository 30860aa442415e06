#pragma once

#include "models/sim/probes.h"

#include <iosfwd>
#include <map>
#include <string>

namespace laegis {

/// Streams spans as Chrome trace events, which Perfetto opens. The file ends when this does.
class TraceWriter {
public:
  /// Does nothing without a stream.
  TraceWriter(Probes& probes, std::ostream* out);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;
  ~TraceWriter();

private:
  struct Track {
    std::size_t id;
    Time busy_until{};
  };

  void write(const Span& span);
  void write_instant(std::string_view track_name, std::string_view name, Time time);
  Track& track(std::string_view name);
  const std::string& quoted(std::string_view name);

  std::ostream* out_;
  std::map<std::string, Track, std::less<>> tracks_;
  std::map<std::string, std::string, std::less<>> quoted_;
};

} // namespace laegis

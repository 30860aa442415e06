#include "platform/record/trace_writer.h"

#include "platform/io/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <ostream>

namespace laegis {
namespace {

std::string microseconds(Count ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

} // namespace

TraceWriter::TraceWriter(Probes& probes, std::ostream* out) : out_(out) {
  if (out_ != nullptr) {
    *out_ << R"({"displayTimeUnit":"ns","traceEvents":[)" << '\n'
          << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"laegis"}})";
    probes.span.listen([this](const Span& span) { write(span); });
    probes.register_access.listen([this](const RegisterAccess& access) {
      if (access.reg.offset >= reg::extension_base) {
        write_instant("gpu.extension.registers", access.reg.name, access.time);
      }
    });
    probes.interrupt.listen([this](const Interrupt& interrupt) {
      if (!interrupt.name.empty()) {
        write_instant("gpu.extension.interrupts", interrupt.name, interrupt.time);
      }
    });
  }
}

TraceWriter::~TraceWriter() {
  if (out_ != nullptr) {
    *out_ << "\n]}\n";
  }
}

void TraceWriter::write(const Span& span) {
  // Viewers drop spans that overlap on a track, so a pipelined one starts where the last ended.
  Track& row = track(span.track);
  const Count start = whole_ns(std::max(span.start, row.busy_until));
  const Count end = whole_ns(span.end);
  if (end > start) {
    row.busy_until = span.end;
    *out_ << fmt::format(
        ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{},\"name\":{},\"ts\":{},\"dur\":{}}}", row.id,
        quoted(span.name), microseconds(start), microseconds(end - start));
  }
}

void TraceWriter::write_instant(std::string_view track_name, std::string_view name, Time time) {
  const std::size_t id = track(track_name).id;
  *out_ << fmt::format(",\n{{\"ph\":\"i\",\"s\":\"t\",\"pid\":1,\"tid\":{},\"name\":{},\"ts\":{}}}",
                       id, quoted(name), microseconds(whole_ns(time)));
}

TraceWriter::Track& TraceWriter::track(std::string_view name) {
  auto found = tracks_.find(name);
  if (found == tracks_.end()) {
    found = tracks_.emplace(name, Track{tracks_.size() + 1}).first;
    *out_ << fmt::format(",\n{{\"ph\":\"M\",\"pid\":1,\"tid\":{},\"name\":\"thread_name\",\"args\":"
                         "{{\"name\":{}}}}}",
                         found->second.id, quoted(name));
  }
  return found->second;
}

const std::string& TraceWriter::quoted(std::string_view name) {
  auto found = quoted_.find(name);
  if (found == quoted_.end()) {
    found = quoted_.emplace(name, to_line(name)).first;
  }
  return found->second;
}

} // namespace laegis

#include "platform/record/log/event_log.h"

#include "models/base/util/text.h"
#include "models/tlm/clock.h"
#include "platform/record/event_text.h"
#include "platform/record/log/debugger.h"

#include <fmt/format.h>

#include <ostream>

namespace laegis {
namespace {

using enum LogLevel;

constexpr std::size_t most_held = 100'000;

/// Like units share a component: "gpu.copy_engine1" is "gpu.copy_engine".
std::string_view without_index(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

/// For an event that does not name its part.
std::string origin_of(const auto& probe) {
  return probe.origin().empty() ? "" : std::string{probe.origin()} + ": ";
}

Time end_of(const BatchRecord& batch) {
  return batch.start + batch.fetch + batch.prepare + batch.evict + batch.transfer + batch.replay;
}

} // namespace

template <class Text>
void EventLog::add(Time time, std::string_view component, LogLevel level, Text text) {
  const Time now = global_time();
  time = std::max(time, now);
  latest_ = std::max(latest_, time);
  if (passes(component, level)) {
    const Count ns = whole_ns(time);
    held_.emplace(time, fmt::format("{:>7}.{:03}us {:<7} {:<16} {}\n", ns / 1000, ns % 1000,
                                    name_of(level), component, text()));
  }
  write_up_to(now);
}

EventLog::EventLog(const LogFilter& filter, Probes& probes, std::ostream& out)
    : filter_(filter), out_(out) {
  probes.log.listen([this](const LogLine& line) {
    add(line.time, line.component, line.level, [&] { return line.text; });
  });
  probes.register_access.listen([this,
                                 &probe = probes.register_access](const RegisterAccess& access) {
    add(access.time, "cpu.mmio", debug,
        [&] { return origin_of(probe) + fmt::format("{}: {}", laegis_thread(), text_of(access)); });
  });
  probes.interrupt.listen([this, &probe = probes.interrupt](const Interrupt& interrupt) {
    add(interrupt.time, "cpu.interrupts", debug, [&] {
      return origin_of(probe) + fmt::format("vector {} ({})", interrupt.vector, name_of(interrupt));
    });
  });
  probes.command.listen([this, &probe = probes.command](const CommandEvent& event) {
    add(event.time, "gpu.commands", debug, [&] { return origin_of(probe) + text_of(event); });
  });
  probes.custom_command.listen(
      [this, &probe = probes.custom_command](const CustomCommandEvent& event) {
        add(event.time, "gpu.commands", debug, [&] { return origin_of(probe) + text_of(event); });
      });
  probes.batch.listen([this, &probe = probes.batch](const BatchRecord& batch) {
    ++batches_;
    add(end_of(batch), "driver.batch", info, [&] {
      return origin_of(probe) + fmt::format("batch {} ends: {}", batches_, text_of(batch));
    });
  });
  probes.span.listen([this](const Span& span) {
    if (span.track.ends_with(".kernels")) {
      add(span.end, span.track, info, [&] {
        return fmt::format("kernel {} ends: start_ns={}", span.name, whole_ns(span.start));
      });
    }
  });
  probes.sealed.listen([this](const CipherEvent& message) { add_message(message, "seal"); });
  probes.opened.listen([this](const CipherEvent& message) {
    add_message(message, message.accepted ? "open" : "reject");
  });
}

EventLog::~EventLog() { write_up_to(Time::max()); }

void EventLog::write_up_to(Time time) {
  std::string text;
  while (!held_.empty() && (held_.begin()->first <= time || held_.size() > most_held)) {
    text += held_.extract(held_.begin()).mapped();
  }
  if (!text.empty()) {
    out_ << text << std::flush;
  }
}

void EventLog::finish(const Outcome& outcome) {
  if (const std::optional<Failure>& failure = outcome.failure) {
    add(latest_, "platform", warning,
        [&] { return fmt::format("{}: {}", name_of(failure->status), RunError{*failure}.what()); });
  } else {
    add(latest_, "platform", info, [] { return "the run ends: ok"; });
  }
  write_up_to(Time::max());

  std::vector<std::string> spoken;
  spoken.reserve(levels_.size());
  for (const auto& [component, level] : levels_) {
    spoken.push_back(normalised(component));
  }
  for (const std::string& complaint : filter_.unknown_names(spoken)) {
    out_ << "note: --log heard nothing from the " << complaint << '\n';
  }
}

void EventLog::add_message(const CipherEvent& message, std::string_view verb) {
  add(message.time, without_index(message.engine), message.accepted ? trace : warning,
      [&] { return fmt::format("{} {}", verb, text_of(message)); });
}

bool EventLog::passes(std::string_view component, LogLevel level) {
  auto found = levels_.find(component);
  if (found == levels_.end()) {
    found = levels_.emplace(component, filter_.level_of(normalised(component))).first;
  }
  return found->second && level <= *found->second;
}

} // namespace laegis

#include "platform/record/waveform/waveform.h"

#include "platform/record/event_text.h"

namespace laegis {
namespace {

constexpr Time pulse = 1ns;
constexpr std::size_t most_names_on_a_track = 64; // a driver might number its spans

} // namespace

Waveform::Waveform(std::ostream& out, Context& context, Probe<Span>& link_sending)
    : out_(out), region_(context.region) {
  context.probes.interrupt.listen_to_own([this](const Interrupt& interrupt) {
    vcd_.cover(vcd_.signal("cpu.interrupts." + name_of(interrupt)), interrupt.time,
               interrupt.time + pulse);
  });
  context.probes.depth.listen([this](const QueueDepth& depth) {
    vcd_.set(vcd_.signal(depth.queue), depth.time, depth.entries);
  });
  context.probes.span.listen([this](const Span& span) { draw(span); });
  link_sending.listen([this](const Span& span) { draw(span); });
}

void Waveform::finish(Time end) {
  vcd_.cover(vcd_.signal("measured"), region_.start_time(),
             region_.start_time() + region_.duration());
  vcd_.write(out_, end);
}

void Waveform::draw(const Span& span) {
  const auto signal = [&](std::string_view name) {
    return vcd_.signal(std::string{span.track}.append(".").append(name));
  };
  auto found = tracks_.find(span.track);
  if (found == tracks_.end()) {
    found = tracks_.emplace(span.track, Track{signal("busy")}).first;
  }
  auto& [busy, by_name] = found->second;
  vcd_.cover(busy, span.start, span.end);

  auto named = by_name.find(span.name);
  if (named == by_name.end()) {
    if (span.name.empty() || by_name.size() == most_names_on_a_track) {
      return;
    }
    named = by_name.emplace(span.name, signal(span.name)).first;
  }
  vcd_.cover(named->second, span.start, span.end);
}

} // namespace laegis

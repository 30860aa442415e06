#pragma once

#include "models/sim/context.h"
#include "platform/record/waveform/vcd_writer.h"

namespace laegis {

/// Turns interrupts, queue depths and spans into the signals of `--vcd`.
class Waveform {
public:
  Waveform(std::ostream& out, Context& context, Probe<Span>& link_sending);
  Waveform(const Waveform&) = delete;
  Waveform& operator=(const Waveform&) = delete;

  void finish(Time end);

private:
  struct Track {
    VcdWriter::Signal busy;
    std::map<std::string, VcdWriter::Signal, std::less<>> by_name{};
  };

  void draw(const Span& span);

  std::ostream& out_;
  const MeasuredRegion& region_;
  VcdWriter vcd_;
  std::map<std::string, Track, std::less<>> tracks_;
};

} // namespace laegis

#include "models/cpu/encryption/counters/line_cipher.h"

#include <algorithm>

namespace laegis::counters {

LineCipher::LineCipher(Context& context, std::string engine, unsigned minor_bits)
    : probe_(context.probes.pad), engine_(std::move(engine)), minor_bits_(minor_bits),
      xts_(context.memory_key(td_key_id), line_size), ctr_(context.secret("host pads"), line_size) {
}

void LineCipher::encipher(FrameState& frame, const LineRun& run, PageBuffer& buffer) const {
  apply_pads(frame, run, buffer);
  for_each_run(run.page, run.mask() & ~frame.under_counters(), [&](const LineRun& each) {
    xts_.encrypt(each.address().value, each.in(buffer), each.in(buffer));
  });
  frame.blank &= ~run.mask();
}

void LineCipher::decipher(const FrameState& frame, const LineRun& run, PageBuffer& buffer) const {
  apply_pads(frame, run, buffer);
  for_each_run(run.page, run.mask() & ~frame.under_counters(), [&](const LineRun& each) {
    xts_.decrypt(each.address().value, each.in(buffer), each.in(buffer));
  });
  for_each_run(run.page, run.mask() & frame.blank,
               [&](const LineRun& each) { std::ranges::fill(each.in(buffer), std::byte{}); });
}

void LineCipher::report_pads(const FrameState& frame, const LineRun& run, Time at) const {
  if (frame.mode == Mode::ctr) {
    Counters room;
    probe_({at, engine_, run.address().value, line_size, counters_of(frame, run, room)});
  }
}

void LineCipher::apply_pads(const FrameState& frame, const LineRun& run, PageBuffer& buffer) const {
  for_each_run(run.page, run.mask() & frame.under_counters(), [&](const LineRun& each) {
    Counters room;
    ctr_.apply(each.address().value, counters_of(frame, each, room), each.in(buffer),
               each.in(buffer));
  });
}

std::span<const Count> LineCipher::counters_of(const FrameState& frame, const LineRun& run,
                                               Counters& room) const {
  for (Count i = 0; i < run.count; ++i) {
    room[i] = frame.counter(run.first + i, minor_bits_);
  }
  return std::span{room}.first(run.count);
}

} // namespace laegis::counters

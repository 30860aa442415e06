#pragma once

#include "models/base/crypto/counter_mode.h"
#include "models/base/crypto/xts.h"
#include "models/cpu/encryption/counters/frame.h"
#include "models/sim/context.h"

namespace laegis::counters {

/// Enciphers lines in place, each as its frame says. It takes no time.
class LineCipher {
public:
  LineCipher(Context& context, std::string engine, unsigned minor_bits);

  void encipher(FrameState& frame, const LineRun& run, PageBuffer& buffer) const;
  void decipher(const FrameState& frame, const LineRun& run, PageBuffer& buffer) const;
  /// Tells the auditor of lines that have just advanced, be they elided or not.
  void report_pads(const FrameState& frame, const LineRun& run, Time at) const;

private:
  using Counters = std::array<Count, lines_per_page>;

  std::span<const Count> counters_of(const FrameState& frame, const LineRun& run,
                                     Counters& room) const;
  void apply_pads(const FrameState& frame, const LineRun& run, PageBuffer& buffer) const;

  const Probe<PadUse>& probe_;
  std::string engine_;
  unsigned minor_bits_;
  Xts xts_;
  CounterMode ctr_;
};

} // namespace laegis::counters

#pragma once

#include "scenarios/replay/common/footprint.h"
#include "scenarios/replay/common/step_file.h"

namespace laegis::traces {

/// A program as its memory accesses. The reader of a format records all of it, so that a bad file
/// is refused before anything runs; then it is replayed on managed memory without data.
/// Recording throws LimitExceeded.
class AccessTrace {
public:
  static constexpr Count most_kernels = 1'000'000;
  static constexpr Time most_pauses = 1'000'000s; // in all; simulated time holds nine times that

  /// With `preload_inputs`, the host first writes each page that the GPU reads before anything
  /// has touched it. Otherwise such a page is zeroed on the GPU, and never crosses the link.
  explicit AccessTrace(bool preload_inputs) : preload_inputs_(preload_inputs) {}

  /// Each of these three says who does the steps that follow. The host waits for kernels first.
  void begin_host();
  void begin_kernel(std::string_view name, Count threads_per_block);
  void begin_block();

  /// A block's accesses are in flight together until it waits or ends.
  void access(AccessType type, TraceAddr first, Bytes size);
  void wait();
  void pause(Time duration);
  /// Only in a block.
  void compute(Count operations);

  /// Of the kernels so far.
  Count blocks() const { return blocks_; }
  /// Also reports the figures that all formats share.
  void replay(Runtime& runtime);

private:
  struct Launch {
    const std::string* name;
    Count threads_per_block;
    Count blocks = 0;
  };

  void close(std::optional<Count>& opened, Step::Kind kind);
  void launch(Runtime& runtime, const Launch& kernel, StepFile::Cursor blocks) const;
  void host_step(Runtime& runtime, const Step& step) const;
  void host_access(Runtime& runtime, bool write, TraceAddr first, Bytes size) const;

  bool preload_inputs_;
  Footprint footprint_;
  StepFile steps_;
  std::set<std::string> names_;
  std::vector<Launch> launches_;
  std::optional<Count> open_kernel_; // the index of its first step
  std::optional<Count> open_block_;
  Count blocks_ = 0;
  Bytes host_bytes_;
  Time all_pauses_{};
};

} // namespace laegis::traces

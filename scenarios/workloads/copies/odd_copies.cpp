#include "firmware/runtime/workload.h"

namespace laegis::workloads::odd_copies {
namespace {

/// Each array ends with a window of this size, which has a block boundary in its middle.
constexpr Count window = 256 * 1024;

struct CopyRange {
  Count host;
  Count device;
  Count size;
};

/// Apart in both memories: single bytes, parts of pages, whole pages, and several chunks.
constexpr std::array legs{
    CopyRange{0, 1, 1},          CopyRange{4095, 2, 2},         CopyRange{4099, 4090, 61},
    CopyRange{8192, 8192, 8192}, CopyRange{20480, 16391, 4097}, CopyRange{30001, 41003, 200'003}};

class OddCopies : public Workload {
public:
  explicit OddCopies(const Config& /*config*/) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto allocate = [&](MemoryKind memory_kind) {
      return runtime.allocate<std::uint8_t>(memory_kind, block_size.value + window / 2)
          .part(block_size.value - window / 2, window);
    };
    const auto device = allocate(MemoryKind::device);
    const auto pinned = allocate(MemoryKind::pinned);
    const auto pageable = allocate(MemoryKind::pageable);
    const Stream up = runtime.create_stream();
    const Stream down = runtime.create_stream();

    for (const auto& [source, destination] : {std::pair{pinned, pageable}, {pageable, pinned}}) {
      const RandomStream words = runtime.random(source.base == pinned.base ? "pinned" : "pageable");
      const auto byte = [&](Count i) { return static_cast<std::uint8_t>(words.word(i)); };
      constexpr std::uint8_t untouched = 0xee;
      runtime.fill(source, byte);
      runtime.fill(destination, [](Count) { return std::uint8_t{untouched}; });

      for (const CopyRange& leg : legs) {
        const auto on_gpu = device.part(leg.device, leg.size);
        runtime.copy_async(on_gpu, source.part(leg.host, leg.size), up);
        runtime.stream_wait_event(down, runtime.record(up));
        runtime.copy_async(destination.part(leg.host, leg.size), on_gpu, down);
      }
      runtime.synchronize();

      std::size_t next = 0; // the first leg that does not end before the byte
      verifier.check("destination", destination, [&](Count i) {
        next += next < legs.size() && i == legs[next].host + legs[next].size ? 1U : 0U;
        return next < legs.size() && i >= legs[next].host ? byte(i) : untouched;
      });
    }
  }
};

const Registered registered = workload_seam.add<OddCopies>(
    workload_seam.model("odd-copies"),
    "Round trips of odd sizes and alignments on two streams, to check a copier or a copy engine.");

} // namespace
} // namespace laegis::workloads::odd_copies

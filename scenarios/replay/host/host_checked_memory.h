#pragma once

#include "firmware/runtime/verifier.h"
#include "scenarios/replay/common/footprint.h"

#include <unordered_map>

namespace laegis::traces {

/// The memory of a traced program, as the host loads and stores it. With real data, a shadow holds
/// what every byte should be. It goes by the traced addresses, so it checks their mapping too.
class CheckedMemory {
public:
  /// Fills the inputs of `footprint`, which is allocated already, with seeded bytes. No other page
  /// may be accessed.
  CheckedMemory(Runtime& runtime, Verifier& verifier, const Footprint& footprint);

  /// A mismatch names the trace's `line`.
  void load(TraceAddr first, Bytes size, Count line);
  void store(TraceAddr first, ByteView data);
  /// Draws new bytes each time, so that a lost store shows.
  void store_seeded(TraceAddr first, Bytes size);
  void check_every_page();

private:
  Array<std::byte> array_at(TraceAddr first, Bytes size) const;
  /// Within one page. Empty in timing mode.
  ByteSpan shadow_of(TraceAddr first, Bytes size);
  void check(std::string_view name, TraceAddr first, Bytes size);

  Runtime& runtime_;
  Verifier& verifier_;
  const Footprint& footprint_;
  bool has_data_;
  RandomStream random_;
  Count words_drawn_ = 0;
  std::vector<std::uint64_t> seeded_;
  std::unordered_map<Count, PageBuffer> shadow_; // by the page's number
};

} // namespace laegis::traces

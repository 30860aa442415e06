#pragma once

#include "models/base/crypto/counter_mode.h"
#include "models/gpu/encryption/pssm/split_counters.h"
#include "models/sim/context.h"

namespace laegis::pssm {

/// Enciphers and authenticates whole sectors under their current counters, in place. A sector
/// without a MAC is *blank*: it reads as zeros, whatever HBM holds.
class SectorCipher {
public:
  /// Timing mode stores nothing for a page that is only cleared, or elided.
  enum class Page : std::uint8_t { blank, elided, sealed };

  SectorCipher(const Context& context, SplitCounters& counters, Bytes memory_size);

  void seal(const Extent& extent);
  /// Seals again what is not blank.
  void reseal(const Extent& extent);
  void decipher(const Extent& extent);
  /// The first sector that does not match its MAC.
  std::optional<std::uint64_t> find_altered(const Extent& extent);

  void make_blank(const Extent& extent);
  /// Makes blank all of each page that the extent touches.
  void drop_pages(const Extent& extent, Page state);
  Page page_at(std::uint64_t address) const { return pages_.of(address); }

private:
  using Mac = SectorMacs::Mac;

  std::span<Mac> macs_of(const Extent& extent) const;
  void compute_macs(const Extent& extent, std::span<const Count> counters, std::span<Mac> macs);

  SplitCounters& counters_;
  CounterMode cipher_;
  SectorMacs authenticator_;
  LazyArray<Mac> macs_;
  PageStates<Page> pages_;
  std::vector<Mac> computed_;
};

} // namespace laegis::pssm

#pragma once

#include "models/sim/probes.h"

#include <map>
#include <unordered_map>

namespace laegis {

/// The last counter of each unit of memory under counter mode. A counter that does not rise may
/// repeat a pad, and counts as doing so.
class PadLedger {
public:
  struct Reuse {
    std::uint64_t address;
    Count counter;
    Count highest;
  };

  std::optional<Reuse> spend(const PadUse& use);

private:
  /// The lowest counters that are still fresh. Paging keeps those of a page equal.
  struct Page {
    Count of_all = 0;
    std::vector<Count> of_each; // empty while they are
  };

  static std::optional<Reuse> spend(Page& page, std::uint64_t address, Bytes unit,
                                    std::span<const Count> counters);

  std::map<std::string, std::unordered_map<std::uint64_t, Page>, std::less<>> engines_;
};

} // namespace laegis

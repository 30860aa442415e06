#include "platform/audit/pad_ledger.h"

#include <algorithm>

namespace laegis {
namespace {

bool all_equal(std::span<const Count> counters) {
  return counters.front() == counters.back() &&
         std::ranges::adjacent_find(counters, std::not_equal_to{}) == counters.end();
}

} // namespace

std::optional<PadLedger::Reuse> PadLedger::spend(const PadUse& use) {
  auto engine = engines_.find(use.engine);
  if (engine == engines_.end()) {
    engine = engines_.try_emplace(std::string{use.engine}).first;
  }
  std::uint64_t address = use.address;
  for (std::span rest = use.counters; !rest.empty();) {
    const Count count = std::min(rest.size(), (page_size - Bytes{address} % page_size) / use.unit);
    Page& page = engine->second[Bytes{address} / page_size];
    if (const std::optional<Reuse> reuse = spend(page, address, use.unit, rest.first(count))) {
      return reuse;
    }
    address += (use.unit * count).value;
    rest = rest.subspan(count);
  }
  return std::nullopt;
}

std::optional<PadLedger::Reuse> PadLedger::spend(Page& page, std::uint64_t address, Bytes unit,
                                                 std::span<const Count> counters) {
  if (page.of_each.empty()) {
    page.of_each.assign(page_size / unit, page.of_all);
  }
  const std::span fresh = std::span{page.of_each}.subspan(Bytes{address} % page_size / unit);
  for (std::size_t i = 0; i < counters.size(); ++i) {
    if (counters[i] < fresh[i]) {
      return Reuse{address + (unit * i).value, counters[i], fresh[i] - 1};
    }
    fresh[i] = counters[i] + 1;
  }
  if (all_equal(page.of_each)) {
    page = {page.of_each.front(), {}};
  }
  return std::nullopt;
}

} // namespace laegis

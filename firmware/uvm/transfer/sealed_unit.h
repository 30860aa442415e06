#pragma once

#include "firmware/uvm/core/transfer.h"
#include "models/base/config/former_value.h"

namespace laegis::uvm {

/// Each transfer that seals declares `driver.transfer.unit` for itself.
class SealedUnit {
public:
  explicit SealedUnit(Model owner)
      : size_(owner, "driver.transfer.unit", "4KiB", {"4KiB", "2MiB"},
              "The bytes in one sealed message, a power of two. Pages migrate in whole units."),
        former_(owner, size_.key(), "4KiB") {}

  Bytes in(const Config& config) const {
    if (!std::has_single_bit(config[size_].value)) {
      config.refuse(size_.key(), "must be a power of two");
    }
    return config[size_];
  }

private:
  Param<Bytes> size_;
  FormerValue former_;
};

/// Calls `visit` with the pages of each message of `run`: those that lie in one unit.
template <class Visit>
void for_each_message(PageRun run, Bytes unit, Visit visit) {
  const Count pages = unit / page_size;
  for (Count first = run.first, end = 0; first < run.end(); first = end) {
    end = std::min(run.end(), (first | (pages - 1)) + 1);
    visit(PageRun{first, end - first});
  }
}

} // namespace laegis::uvm

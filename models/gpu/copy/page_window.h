#pragma once

#include "models/tlm/at/overlap.h"

namespace laegis {

/// The pages that an engine has in flight. A page starts when the one a window earlier is done.
class PageWindow {
public:
  PageWindow(Count pages, Warnings& warnings) : slots_(pages), warnings_(warnings) {}

  /// Raises `issued` to when there is room, calls `move`, which returns when its page is done, and
  /// raises `finished` to that.
  template <class Move>
  void admit(Time& issued, Time& finished, Move move) {
    Slot& slot = slots_[next_];
    next_ = next_ + 1 == slots_.size() ? 0 : next_ + 1;
    if (slot.outstanding) [[unlikely]] {
      slot.done += slot.outstanding->wait();
    }
    issued = std::max(issued, slot.done);
    const Time before = global_time();
    Overlap overlap;
    slot.done = move();
    slot.outstanding = overlap.take();
    finished = std::max(finished, slot.done);
    if (global_time() != before && slots_.size() > 1) [[unlikely]] {
      warn_of_waiting(warnings_, "copies");
    }
  }

private:
  struct Slot {
    Time done{};
    std::shared_ptr<Outstanding> outstanding;
  };

  std::vector<Slot> slots_;
  std::size_t next_ = 0;
  Warnings& warnings_;
};

} // namespace laegis

#pragma once

#include "models/base/util/bytes.h"

#include <optional>
#include <vector>

namespace laegis {

/// When each resident block goes on: the earliest first, and of those the oldest. It is a
/// tournament with a leaf for each block. A step takes its block out and puts it back, and that
/// is one pass to the root, without a branch to mispredict.
class EventQueue {
public:
  struct Event {
    Time at;
    Count slot;
  };

  /// A slot has at most one event.
  void push(Event event, Count age) {
    if (event.slot >= leaves()) [[unlikely]] {
      grow(event.slot);
    }
    if (popped_ == event.slot) {
      popped_.reset();
    }
    set(event.slot,
        Word128{static_cast<Count>(event.at.count())} << 64 | age << slot_bits | event.slot);
  }

  std::optional<Event> next() {
    if (popped_) {
      set(*std::exchange(popped_, std::nullopt), never);
    }
    const Word128 first = nodes_[1];
    if (first == never) {
      return std::nullopt;
    }
    return Event{Time{static_cast<Time::rep>(first >> 64)},
                 static_cast<Count>(first) & ((Count{1} << slot_bits) - 1)};
  }

  /// What `next` gave.
  void pop(Event event) { popped_ = event.slot; }

private:
  static constexpr unsigned slot_bits = 20; // 1,024 SMs of 1,024 blocks
  static constexpr Word128 never = ~Word128{0};

  Count leaves() const { return nodes_.size() / 2; }

  void set(Count slot, Word128 rank) {
    Count node = leaves() + slot;
    Word128* nodes = nodes_.data();
    for (; node > 1; node /= 2) {
      nodes[node] = rank;
      const Word128 rival = nodes[node ^ 1];
      rank = rival < rank ? rival : rank;
    }
    nodes[1] = rank;
  }

  void grow(Count slot) {
    const std::vector<Word128> old =
        std::exchange(nodes_, std::vector(2 * std::bit_ceil(slot + 1), never));
    for (Count each = 0; each < old.size() / 2; ++each) {
      set(each, old[old.size() / 2 + each]);
    }
  }

  std::vector<Word128> nodes_{never, never}; // the root is at 1
  std::optional<Count> popped_;
};

} // namespace laegis

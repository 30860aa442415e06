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
    if (event.slot >= leaves_) [[unlikely]] {
      grow(event.slot);
    }
    const Word128 rank =
        Word128{static_cast<Count>(event.at.count())} << 64 | age << slot_bits | event.slot;
    if (popped_ == event.slot) {
      popped_ = no_slot;
      set(event.slot, rank);
      return;
    }
    for (Count node = leaf_of(event.slot); node > 0 && rank < nodes_[node]; node /= 2) {
      nodes_[node] = rank;
    }
  }

  std::optional<Event> next() {
    if (popped_ != no_slot) {
      set(std::exchange(popped_, no_slot), never);
    }
    const Word128 first = nodes_[1];
    if (first == never) {
      return std::nullopt;
    }
    return Event{Time{static_cast<Time::rep>(first >> 64)}, slot_in(first)};
  }

  /// What `next` gave.
  void pop(Event event) { popped_ = event.slot; }

  /// A guess at the slot that comes about `2 ^ level` events after `last`'s, which has been popped
  /// and settled by `next`. It is for the host's caches, and may be any number.
  Count upcoming(Count last, unsigned level) const {
    return slot_in(nodes_[leaf_of(last) >> (height_ - level)]);
  }
  static constexpr unsigned deepest_guess = 4;

private:
  static constexpr unsigned slot_bits = 20; // 1,024 SMs of 1,024 blocks
  static constexpr Word128 never = ~Word128{0};
  static constexpr Count no_slot = ~Count{0};

  static Count slot_in(Word128 rank) {
    return static_cast<Count>(rank) & ((Count{1} << slot_bits) - 1);
  }

  /// Neighbouring slots often come one after another, so they meet only near the root.
  Count leaf_of(Count slot) const {
    const Count low = (slot & 3) << 2 | (slot >> 2 & 3);
    return leaves_ | low << (height_ - deepest_guess) | slot >> deepest_guess;
  }

  void set(Count slot, Word128 rank) {
    Word128* nodes = nodes_.data();
    for (Count node = leaf_of(slot); node > 1; node /= 2) {
      nodes[node] = rank;
      const Word128 rival = nodes[node ^ 1];
      rank = rival < rank ? rival : rank;
    }
    nodes[1] = rank;
  }

  [[gnu::noinline]] void grow(Count slot) {
    leaves_ = std::bit_ceil(slot + 1);
    height_ = static_cast<unsigned>(std::countr_zero(leaves_));
    const std::vector<Word128> old = std::exchange(nodes_, std::vector(2 * leaves_, never));
    for (const Word128 rank : std::span{old}.last(old.size() / 2)) {
      if (rank != never) {
        set(slot_in(rank), rank);
      }
    }
  }

  unsigned height_ = deepest_guess;
  Count leaves_ = Count{1} << height_;
  std::vector<Word128> nodes_ = std::vector(2 * leaves_, never); // the root is at 1
  Count popped_ = no_slot;
};

} // namespace laegis

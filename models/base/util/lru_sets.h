#pragma once

#include "models/base/util/units.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

namespace laegis {

struct CacheShape {
  Count sets;
  Count ways;
};

/// A set-associative table that evicts the least recently used entry of a set. Keys are hashed
/// too, so that a look-up in a wide set meets few entries.
template <class Entry>
class LruSets {
public:
  struct Evicted {
    Count key;
    Entry entry;
  };
  struct Lookup {
    Entry& entry; // a new one is `Entry{}`
    bool hit;
    std::optional<Evicted> evicted;
  };

  explicit LruSets(CacheShape shape)
      : shape_(shape), slots_(shape.sets * shape.ways), last_use_(slots_.size(), vacant),
        chains_(2 * std::bit_ceil(slots_.size()), none) {}

  /// Null if the key is absent. It does not count as a use.
  Entry* find(Count key) {
    const Index slot = newest(key, any);
    return slot != none ? &slots_[slot].entry : nullptr;
  }

  /// Uses the key's entry, and makes one if there is none.
  Lookup use(Count key) {
    Entry* found = use_if(key, any);
    return found != nullptr ? Lookup{*found, true, std::nullopt} : insert(key);
  }

  /// Uses the most recent of the key's entries that `matches`. Null if none does.
  template <class Matches>
  Entry* use_if(Count key, Matches matches) {
    const Index slot = newest(key, matches);
    if (slot == none) {
      return nullptr;
    }
    last_use_[slot] = ++uses_;
    return &slots_[slot].entry;
  }

  /// Makes an entry, even if the key has others.
  Lookup insert(Count key) {
    const Count* set = &last_use_[key % shape_.sets * shape_.ways];
    const auto victim =
        static_cast<Index>(std::min_element(set, set + shape_.ways) - last_use_.data());
    Slot& slot = slots_[victim];
    std::optional<Evicted> evicted;
    if (last_use_[victim] != vacant) {
      evicted = {slot.key, std::move(slot.entry)};
      vacate(victim);
    }
    slot = {key, std::exchange(chain_of(key), victim), Entry{}};
    last_use_[victim] = ++uses_;
    return {slot.entry, false, std::move(evicted)};
  }

  void erase(Count key) { erase_if(key, any); }

  template <class Matches>
  void erase_if(Count key, Matches matches) {
    for (Index slot = chain_of(key); slot != none; slot = slots_[slot].next) {
      if (slots_[slot].key == key && matches(slots_[slot].entry)) {
        vacate(slot);
      }
    }
  }

  /// Looks at every entry.
  template <class Matches>
  void erase_if(Matches matches) {
    for (Index slot = 0; slot < slots_.size(); ++slot) {
      if (last_use_[slot] != vacant && matches(slots_[slot].entry)) {
        vacate(slot);
      }
    }
  }

  void clear() { erase_if(any); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Index slot = 0; slot < slots_.size(); ++slot) {
      if (last_use_[slot] != vacant) {
        visit(slots_[slot].entry);
      }
    }
  }

private:
  using Index = std::uint32_t;
  static constexpr Index none = ~Index{0};
  static constexpr Count vacant = 0; // older than any use

  struct Slot {
    Count key;
    Index next; // in its chain
    Entry entry;
  };

  static bool any(const Entry& /*entry*/) { return true; }

  Index& chain_of(Count key) {
    // Neighbouring keys get neighbouring chains, and a stride of a power of two still spreads.
    return chains_[(key + key / 509) & (chains_.size() - 1)];
  }

  template <class Matches>
  Index newest(Count key, Matches matches) {
    Index found = none;
    for (Index slot = chain_of(key); slot != none; slot = slots_[slot].next) {
      if (slots_[slot].key == key && matches(slots_[slot].entry) &&
          (found == none || last_use_[slot] > last_use_[found])) {
        found = slot;
      }
    }
    return found;
  }

  /// The slot keeps its `next`, so a walk along its chain may go on.
  void vacate(Index slot) {
    Index* link = &chain_of(slots_[slot].key);
    while (*link != slot) {
      link = &slots_[*link].next;
    }
    *link = slots_[slot].next;
    last_use_[slot] = vacant;
  }

  CacheShape shape_;
  std::vector<Slot> slots_;
  std::vector<Count> last_use_; // of each slot
  std::vector<Index> chains_;
  Count uses_ = vacant;
};

} // namespace laegis

#pragma once

#include "models/base/config/config.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace laegis {

/// A set-associative table that ousts the least recently used entry of a set.
template <class Entry>
class LruSets {
public:
  struct Ousted {
    Count key;
    Entry entry;
  };
  struct Place {
    Entry& entry; // a new one is `Entry{}`
    bool hit;
    std::optional<Ousted> ousted;
  };

  /// Fully associative.
  explicit LruSets(Count entries)
      : ways_(entries), keys_(entries, vacant), used_(entries), entries_(entries) {}

  /// The entries come from the key `size`.
  LruSets(Count entries, const Config& config, std::string_view size, const Param<Count>& ways)
      : LruSets(entries) {
    ways_ = config[ways];
    if (entries % ways_ != 0) {
      config.refuse(ways.key(), "must divide the number of entries, which " + std::string{size} +
                                    " makes " + std::to_string(entries));
    }
    sets_ = entries / ways_;
  }

  /// Null if the key is absent. It does not count as a use.
  Entry* find(Count key) {
    const std::optional<Count> slot = slot_of(key);
    return slot ? &entries_[*slot] : nullptr;
  }

  Place use(Count key) {
    if (const std::optional<Count> slot = slot_of(key)) {
      used_[*slot] = ++uses_;
      return {entries_[*slot], true, std::nullopt};
    }
    const Count* set = &used_[first_slot(key)];
    const auto slot = static_cast<Count>(std::min_element(set, set + ways_) - used_.data());
    used_[slot] = ++uses_;
    const Ousted old{std::exchange(keys_[slot], key), std::exchange(entries_[slot], {})};
    return {entries_[slot], false, old.key != vacant ? std::optional{old} : std::nullopt};
  }

  void erase(Count key) {
    if (const std::optional<Count> slot = slot_of(key)) {
      keys_[*slot] = vacant;
      used_[*slot] = 0;
    }
  }

private:
  static constexpr Count vacant = ~Count{0};

  Count first_slot(Count key) const { return key % sets_ * ways_; }
  std::optional<Count> slot_of(Count key) const {
    const Count* set = &keys_[first_slot(key)];
    const Count* found = std::find(set, set + ways_, key);
    return found != set + ways_ ? std::optional<Count>{found - keys_.data()} : std::nullopt;
  }

  Count sets_ = 1;
  Count ways_;
  Count uses_ = 0;
  std::vector<Count> keys_;
  std::vector<Count> used_;
  std::vector<Entry> entries_;
};

/// A cache's size, in lines.
inline Count lines_in(const Config& config, const Param<Bytes>& size, Bytes line) {
  if (config[size] % line != 0_B) {
    config.refuse(size.key(), "must be a multiple of " + to_text(line));
  }
  return config[size] / line;
}

} // namespace laegis

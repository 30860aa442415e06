#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace laegis {

/// A hash map for paths that run once a page or a fault: adding allocates nothing and `clear` is
/// instant. Nothing can be erased, and adding may move the values.
template <class Value>
class FlatMap {
public:
  /// Null if the key is absent.
  Value* find(std::uint64_t key) {
    Slot& slot = slots_[place_of(key)];
    return slot.epoch == epoch_ ? &slot.value : nullptr;
  }
  const Value* find(std::uint64_t key) const {
    const Slot& slot = slots_[place_of(key)];
    return slot.epoch == epoch_ ? &slot.value : nullptr;
  }

  /// Adds `Value{}` if the key is absent.
  Value& operator[](std::uint64_t key) {
    Slot& slot = slots_[place_of(key)];
    return slot.epoch == epoch_ ? slot.value : add(slot, key);
  }

  void clear() {
    ++epoch_;
    size_ = 0;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.epoch == epoch_) {
        visit(slot.value);
      }
    }
  }

private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t epoch = 0; // the slot is free unless this is the map's
    Value value = Value();
  };

  /// Where the key is, or would go.
  std::size_t place_of(std::uint64_t key) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::size_t place = key * golden_ratio >> shift_;
    while (slots_[place].epoch == epoch_ && slots_[place].key != key) {
      place = (place + 1) & ~std::size_t{0} >> shift_;
    }
    return place;
  }

  Value& add(Slot& free, std::uint64_t key) {
    Slot* slot = &free;
    if (3 * ++size_ > slots_.size()) {
      grow();
      slot = &slots_[place_of(key)];
    }
    *slot = {key, epoch_};
    return slot->value;
  }

  void grow() {
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (Slot& slot : old) {
      if (slot.epoch == epoch_) {
        slots_[place_of(slot.key)] = std::move(slot);
      }
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);
  unsigned shift_ = 61; // leaves as many bits of a hash as index a slot
  std::size_t size_ = 0;
  std::uint64_t epoch_ = 1;
};

} // namespace laegis

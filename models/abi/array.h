#pragma once

#include "models/base/units.h"

namespace laegis {

/// Rows of an array: `height` runs of `width` elements, `pitch` elements apart.
template <class T>
struct Region {
  VirtAddr first;
  Count width;
  Count height;
  Count pitch;
  bool has_data;
};

/// A view of managed memory, for host code and kernels alike.
template <class T>
struct Array {
  VirtAddr base;
  Count size = 0;
  /// False for payload in timing mode: accesses take their time but move no bytes.
  bool has_data = true;

  constexpr Bytes bytes() const { return Bytes{sizeof(T)} * size; }
  constexpr VirtAddr at(Count index) const { return base + Bytes{sizeof(T)} * index; }
  constexpr Array part(Count first, Count count) const { return {at(first), count, has_data}; }
  constexpr Region<T> slice(Count first, Count count) const { return tile(first, count, 1, count); }
  constexpr Region<T> tile(Count first, Count width, Count height, Count pitch) const {
    return {at(first), width, height, pitch, has_data};
  }
};

} // namespace laegis

#pragma once

#include "models/base/util/units.h"

namespace laegis {

/// Rows of an array: `height` runs of `width` elements, `pitch` elements apart.
template <class T>
struct Region {
  VirtAddr first;
  Count width;
  Count height;
  Count pitch;
  bool has_data;
  Bytes stride{sizeof(T)};
};

/// How many elements host code moves at once: a page's worth, or one that is larger.
template <class T>
inline constexpr Count elements_per_chunk =
    sizeof(T) < page_size.value ? page_size.value / sizeof(T) : 1;

/// A view of managed memory, for host code and kernels alike.
template <class T>
struct Array {
  VirtAddr base;
  Count size = 0;
  /// False for payload in timing mode: accesses take their time but move no bytes.
  bool has_data = true;
  /// From one element to the next. An allocator may pad them; the calls that take arrays allow for
  /// it.
  Bytes stride{sizeof(T)};

  constexpr Bytes bytes() const { return stride * size; }
  constexpr VirtAddr at(Count index) const { return base + stride * index; }
  constexpr Array part(Count first, Count count) const {
    return {at(first), count, has_data, stride};
  }
  constexpr Region<T> slice(Count first, Count count) const { return tile(first, count, 1, count); }
  constexpr Region<T> tile(Count first, Count width, Count height, Count pitch) const {
    return {at(first), width, height, pitch, has_data, stride};
  }
};

} // namespace laegis

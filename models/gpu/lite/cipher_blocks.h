#pragma once

#include "models/gpu/messages.h"

namespace laegis {

/// The 16-byte cipher blocks that one access of a kernel touches, with room for their bytes.
class CipherBlocks {
public:
  static constexpr Bytes block = 16_B;

  /// Forgets the last access, and leaves the room filled with zeros.
  void cover(const MemoryAccess& request);

  /// What the access moves: its extents, widened to whole blocks.
  std::span<const Extent> all() const { return all_; }
  /// The blocks that it covers only in part, and that hold other data too.
  std::span<const Extent> shared() const { return shared_; }
  /// The whole lines round the blocks. None overlap, and all the extents above point into them.
  std::span<const Extent> lines() const { return lines_; }
  /// Where the bytes of the access's extent number `index` lie.
  std::byte* place_of(std::size_t index) const { return places_[index]; }

private:
  void find_lines(std::span<const Extent> extents);
  void add_blocks(const Access& access, const Extent& extent, std::byte* place);

  std::vector<Extent> all_;
  std::vector<Extent> shared_;
  std::vector<Extent> lines_;
  std::vector<std::byte*> places_;
  std::vector<std::byte> room_;
};

} // namespace laegis

#pragma once

#include "models/gpu/messages.h"

namespace laegis {

/// The cipher blocks that one access touches, with room for their bytes.
class CipherBlocks {
public:
  /// A `block` is the least that can be enciphered by itself, and a `line` is one or more.
  CipherBlocks(Bytes block, Bytes line) : block_(block), line_(line) {}

  /// Forgets the last access, and leaves the room filled with zeros.
  void cover(const MemoryAccess& request);

  /// What the access moves: its extents, widened to whole blocks.
  std::span<const Extent> all() const { return all_; }
  /// The blocks that it covers only in part, and that hold other data too.
  std::span<const Extent> partial() const { return partial_; }
  /// The whole lines round the blocks. None overlap, and all the extents above point into them.
  std::span<const Extent> lines() const { return lines_; }
  /// Does the access on the room, which must hold plaintext.
  void exchange(const MemoryAccess& request) const;

private:
  void find_lines(std::span<const Extent> extents);
  void add_blocks(const Access& access, const Extent& extent, std::byte* place);

  Bytes block_;
  Bytes line_;
  std::vector<Extent> all_;
  std::vector<Extent> partial_;
  std::vector<Extent> lines_;
  std::vector<std::byte*> places_; // of each extent of the access
  std::vector<std::byte> buffer_;
};

} // namespace laegis

#include "scenarios/replay/profile/nsys_scratch.h"

namespace laegis::nsys {

void ScratchArrays::Sizes::cover(const Copy& copy) {
  Bytes& host = copy.pinned ? pinned : pageable;
  host = std::max(host, copy.size);
  download = std::max(download, copy.upload ? 0_B : copy.size);
}

ScratchArrays::ScratchArrays(Runtime& runtime, Sizes largest)
    : runtime_(runtime),
      device_(allocate(MemoryKind::device, std::max(largest.pinned, largest.pageable))),
      pinned_(allocate(MemoryKind::pinned, largest.pinned)),
      pageable_(allocate(MemoryKind::pageable, largest.pageable)) {
  // New memory holds zeros, which would be enciphered and stored like any other data.
  for (const Array<std::byte>& host : {pinned_, pageable_}) {
    runtime.fill(host, [](Count) { return std::byte{}; });
  }
  if (largest.download > 0_B) {
    copy({largest.download, true, largest.pinned >= largest.download}, true);
  }
}

Array<std::byte> ScratchArrays::allocate(MemoryKind memory_kind, Bytes size) {
  Array<std::byte> array =
      runtime_.allocate<std::byte>(memory_kind, round_up(size, page_size).value);
  array.has_data = false;
  return array;
}

void ScratchArrays::copy(const Copy& copy, bool blocking, Stream stream) {
  Array<std::byte> from = (copy.pinned ? pinned_ : pageable_).part(0, copy.size.value);
  Array<std::byte> to = device_.part(0, copy.size.value);
  // The trace does not say which buffer this is, so none counts as sealed ahead, or as cached.
  runtime_.assume_rewritten(from);
  if (!copy.upload) {
    std::swap(from, to);
  }
  blocking ? runtime_.copy(to, from, stream) : runtime_.copy_async(to, from, stream);
}

} // namespace laegis::nsys

#include "scenarios/replay/profile/nsys_scratch.h"

#include "firmware/runtime/scoped_gpu.h"

namespace laegis::nsys {

void ScratchArrays::Sizes::cover(const Copy& copy) {
  Bytes& host = copy.pinned ? pinned : pageable;
  host = std::max(host, copy.size);
  download = std::max(download, copy.upload ? 0_B : copy.size);
}

ScratchArrays::ScratchArrays(Runtime& runtime, Sizes largest)
    : runtime_(runtime),
      device_(allocate_on_gpus(std::max({largest.pinned, largest.pageable, largest.to_peer}))),
      pinned_(allocate(MemoryKind::pinned, largest.pinned)),
      pageable_(allocate(MemoryKind::pageable, largest.pageable)) {
  // New memory holds zeros, which would be enciphered and stored like any other data.
  for (const Array<std::byte>& host : {pinned_, pageable_}) {
    runtime.fill(host, [](Count) { return std::byte{}; });
  }
  for (unsigned gpu = 0; gpu < device_.size() && largest.download > 0_B; ++gpu) {
    const ScopedGpu selected{runtime, gpu};
    copy({largest.download, true, largest.pinned >= largest.download}, true, {0, gpu});
  }
}

std::vector<Array<std::byte>> ScratchArrays::allocate_on_gpus(Bytes size) {
  std::vector<Array<std::byte>> arrays;
  for (unsigned gpu = 0; gpu < runtime_.gpu_count(); ++gpu) {
    const ScopedGpu selected{runtime_, gpu};
    arrays.push_back(allocate(MemoryKind::device, size));
    for (unsigned peer = 0; peer < runtime_.gpu_count(); ++peer) {
      runtime_.enable_peer(peer);
    }
  }
  return arrays;
}

void ScratchArrays::copy_to_peer(const Copy& copy, Stream stream) {
  const std::size_t named = copy.to_gpu.value_or(stream.gpu) % device_.size();
  const std::size_t to = named != stream.gpu ? named : (named + 1) % device_.size();
  runtime_.copy_async(device_[to].part(0, copy.size.value),
                      device_[stream.gpu].part(0, copy.size.value), stream);
}

Array<std::byte> ScratchArrays::allocate(MemoryKind memory_kind, Bytes size) {
  Array<std::byte> array =
      runtime_.allocate<std::byte>(memory_kind, round_up(size, page_size).value);
  array.has_data = false;
  return array;
}

void ScratchArrays::copy(const Copy& copy, bool blocking, Stream stream) {
  Array<std::byte> from = (copy.pinned ? pinned_ : pageable_).part(0, copy.size.value);
  Array<std::byte> to = device_[stream.gpu].part(0, copy.size.value);
  // The trace does not say which buffer this is, so none counts as sealed ahead, or as cached.
  runtime_.assume_rewritten(from);
  if (!copy.upload) {
    std::swap(from, to);
  }
  blocking ? runtime_.copy(to, from, stream) : runtime_.copy_async(to, from, stream);
}

} // namespace laegis::nsys

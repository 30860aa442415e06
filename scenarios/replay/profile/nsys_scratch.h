#pragma once

#include "firmware/runtime/runtime.h"
#include "scenarios/replay/profile/formats/profile.h"

namespace laegis::nsys {

/// A trace has no addresses and no data, so all its copies go between these few arrays.
class ScratchArrays {
public:
  struct Sizes {
    void cover(const Copy& copy);

    Bytes pinned;
    Bytes pageable;
    Bytes download;
    Bytes to_peer{};
  };

  /// This copies, so the caller first turns the measurement off.
  ScratchArrays(Runtime& runtime, Sizes largest);

  /// With the memory of the stream's GPU.
  void copy(const Copy& copy, bool blocking, Stream stream = {});
  /// From there to the GPU that the copy names, or else the next.
  void copy_to_peer(const Copy& copy, Stream stream = {});

private:
  Array<std::byte> allocate(MemoryKind memory_kind, Bytes size);
  std::vector<Array<std::byte>> allocate_on_gpus(Bytes size);

  Runtime& runtime_;
  std::vector<Array<std::byte>> device_; // on each GPU
  Array<std::byte> pinned_;
  Array<std::byte> pageable_;
};

} // namespace laegis::nsys

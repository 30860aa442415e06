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
  };

  /// This copies, so the caller first turns the measurement off.
  ScratchArrays(Runtime& runtime, Sizes largest);

  void copy(const Copy& copy, bool blocking, Stream stream = {});

private:
  Array<std::byte> allocate(MemoryKind memory_kind, Bytes size);

  Runtime& runtime_;
  Array<std::byte> device_;
  Array<std::byte> pinned_;
  Array<std::byte> pageable_;
};

} // namespace laegis::nsys

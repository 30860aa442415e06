#pragma once

#include "models/abi/commands.h"
#include "models/abi/kernel.h"
#include "models/abi/keys.h"
#include "models/tlm/sideband.h"

/// What the GPU's units ask of each other through their sockets.
namespace laegis {

/// A command from the front end. The call returns when the unit can take the next one.
struct CommandRequest {
  const cmd::Command& command;
  unsigned channel;
  mutable Time finished{}; // set by a unit that works on past the call
  Bytes unit = page_size;  // of its sealed messages
};
using Order = CommandRequest; // its name in 0.1

/// The same for the extension.
struct CustomRequest {
  const cmd::Custom& command;
  unsigned channel;
};

/// From an SM to the GMMU. Without an answer the access must stall until a replay.
struct Translation {
  struct Mapping {
    VirtAddr base;
    Bytes size; // 0 if there is none
    GpuAddr frame;

    bool covers(VirtAddr address) const { return address - base < size; }
  };

  VirtAddr address;
  AccessType access;
  unsigned sm;
  Mapping mapping{};
};

/// From an SM to its memory: the parts of one access that are translated. Each lies within one
/// 2 MiB frame.
struct MemoryAccess {
  const Access& access;
  std::span<const Extent> extents;
  Count operations = 0;  // answer: arithmetic that it adds to the block's own
  bool holds_up = false; // answer: the block's next access starts only when this one is done
};

/// To the GSP, for a key's current generation. The answer holds until the next rotation.
struct KeyRequest {
  KeyId id;
  SessionKey* key = nullptr;
};

/// From a copy engine to the IV store.
struct IvRequest {
  BlockId id;
  Count arriving_pages;
  IvEntry entry{};
};

} // namespace laegis

#pragma once

#include "models/abi/commands.h"
#include "models/abi/fault_entry.h"
#include "models/abi/keys.h"

/// What the GPU's units ask of each other through their sockets.
namespace laegis {

/// A command from the front end. The call returns when the unit can take the next one.
struct Order {
  const cmd::Command& command;
  unsigned channel;
  Time finished{}; // set by a unit that works on past the call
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

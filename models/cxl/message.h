#pragma once

#include "models/abi/keys.h"

#include <functional>
#include <vector>

namespace laegis::cxl {

/// A flit is a protocol ID, four slots and a CRC. Messages share flits.
inline constexpr Bytes flit_size = 68_B;
inline constexpr Bytes slot_size = 16_B;
inline constexpr Count slots_per_flit = 4;
inline constexpr Count slots_per_line = line_size / slot_size;

/// Ends an epoch.
struct Mac {
  Count after; // slots of the message that carries it
  std::array<std::byte, 12> tag{};
};

/// What one access sends in one direction: a slot of header for each line, and then any data.
struct Message {
  Direction direction;
  Count lines = 0;
  bool has_data = false;
  Count slots = 0; // all but those of MACs
  std::vector<Mac> macs{};
  std::vector<std::byte> bytes{}; // of the slots; empty unless something looks at them
};

/// Someone on the wire, who may change the bytes and the tags, and cut the bytes short.
using Tap = std::function<void(Message&)>;

class Tappable {
public:
  virtual ~Tappable() = default;

  /// Needs real data.
  virtual void tap(const Tap& tap) = 0;
};

} // namespace laegis::cxl

#pragma once

#include "models/base/util/bytes.h"

#include <deque>
#include <vector>

namespace laegis {

/// Follows plaintext through the firmware's own variables, which no model sees. It remembers the
/// last reads of secret pages, and knows their bytes again by where they lie or by what they are.
class PlaintextTracker {
public:
  void remember(ByteView buffer);
  bool contains(ByteView buffer) const;

private:
  struct Read {
    std::uintptr_t address;
    std::vector<std::byte> bytes;

    bool still_in(ByteView buffer) const;
  };

  std::deque<Read> reads_;
  Bytes kept_;
};

} // namespace laegis

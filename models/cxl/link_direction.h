#pragma once

#include "models/cxl/ide.h"
#include "models/tlm/occupancy.h"

namespace laegis::cxl {

/// One contended direction of the link.
class LinkDirection {
public:
  struct Arrival {
    BurstTimes time;
    ByteView data; // valid until the next message
  };

  LinkDirection(Context& context, Direction direction);

  /// Sends a header for each line of the access, and its data if there is any.
  Arrival send(HostAddr address, Bytes size, ByteView data, BurstTimes ready);

  Ide& ide() { return ide_; }
  void tap(const Tap& tap) { tap_ = tap; }

private:
  ByteView carry(const Lines& lines, Bytes offset, ByteView data);

  Rate rate_;
  Time flight_;
  Count& slots_;
  Occupancy wire_;
  Ide ide_;
  Tap tap_;
  Message message_;
};

} // namespace laegis::cxl

#pragma once

#include "firmware/uvm/core/control_cipher.h"

namespace laegis::uvm {

/// The driver's end of the GPU's fault ring.
class FaultQueue {
public:
  FaultQueue(Hal& hal, ControlCipher& cipher);

  /// Sleeps until the ring is not empty.
  void wait_for_faults();

  /// Takes up to `most` entries. PUT is read again only once all before it have been taken.
  std::vector<FaultEntry> fetch(Count most);
  /// Reads up to `most` of the entries left over, without taking them.
  std::vector<FaultEntry> peek(Count most);
  /// Entries up to the PUT that was last read.
  Count left_over() const { return put_ - get_; }
  /// Discards those unread, and with `all` the later ones too. Their accesses fault again.
  void flush(bool all);

private:
  void read_put();
  void write_get();

  Hal& hal_;
  ControlCipher& cipher_;
  Count slots_;
  HostAddr ring_;
  // These count all entries ever, because an entry's number is its nonce.
  Count get_ = 0;
  Count put_ = 0;
};

} // namespace laegis::uvm

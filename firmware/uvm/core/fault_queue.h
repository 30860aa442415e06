#pragma once

#include "firmware/runtime/owned_memory.h"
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
  /// Entries up to the PUT that was last read. A message not yet opened counts by its slots.
  Count left_over() const { return opened_.size() + put_ - read_; }
  /// Discards those left over, and with `all` the later ones too, wherever they wait. Their
  /// accesses fault again after the replay that must follow.
  void flush(bool all);
  /// How long flushes have waited for the GSP.
  Time flush_wait() const { return flush_wait_; }

private:
  void open_messages(Count entries_wanted);
  void read_slots(Count count, std::vector<FaultSlot>& into);
  void read_put();
  void write_get();

  Hal& hal_;
  OwnedMemory memory_{hal_};
  ControlCipher& cipher_;
  Count slots_;
  HostAddr ring_;
  std::vector<FaultEntry> opened_; // and not taken
  // These count all slots ever, because a slot's number is its message's nonce.
  Count read_ = 0;
  Count put_ = 0;
  bool relayed_ = false;
  Time flush_wait_{};
};

} // namespace laegis::uvm

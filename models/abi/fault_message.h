#pragma once

#include "models/abi/fault_entry.h"
#include "models/base/util/page_mask.h"

#include <vector>

namespace laegis {

/// All that a relay has seen of one VA block.
struct BlockFaultRecord {
  VirtAddr block;
  Count raw_entries = 0; // 0 in padding
  PageMask faulted{};
  PageMask written{};
};

/// Consecutive slots of the fault ring that are sealed together, under the first one's number.
/// It is one FaultSlot, or a head that is its own AAD and a body of a power of two of slots, so
/// that its length says little. docs/reference/device-interface.md has the layout.
class FaultMessage {
public:
  explicit FaultMessage(std::span<FaultSlot> slots) : slots_(slots) {}

  /// These make the slots of a message, in clear.
  static std::vector<FaultSlot> of(const FaultEntry& entry);
  static FaultSlot slot_of(const FaultEntry& entry);
  static std::vector<FaultSlot> of(std::span<const FaultEntry> entries);
  static std::vector<FaultSlot> of(std::span<const BlockFaultRecord> records);

  /// The most bytes that a body can have, if the message is to fit in `slots`.
  static Bytes largest_body(Count slots);
  /// The slots that `head` claims for its message, cut to `most`. Only the tag proves it.
  static Count length(const FaultSlot& head, Count most);

  ByteView aad() const;
  ByteSpan body() const;
  Tag& tag() const { return slots_.front().tag; }

  /// Its faults have only a page and an access.
  bool has_block_records() const;
  /// Appends the faults of an opened message. A block's record gives one for each page.
  void decode(std::vector<FaultEntry>& into) const;

private:
  std::span<FaultSlot> slots_;
};

} // namespace laegis

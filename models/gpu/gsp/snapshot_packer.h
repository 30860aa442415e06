#pragma once

#include "models/abi/fault_message.h"

#include <map>

namespace laegis {

/// Turns the raw entries of one snapshot into the messages that the GSP seals.
class SnapshotPacker {
public:
  struct Options {
    bool drop_duplicates;
    bool coalesce_blocks;
    bool one_message;
    Bytes largest_body;
  };
  using Message = std::vector<FaultSlot>;

  explicit SnapshotPacker(Options options) : options_(options) {}

  /// The snapshot's next entries. What an earlier part has reported may be left out, since the
  /// replay that answers it comes after every fault of the snapshot.
  std::vector<Message> pack(std::span<const FaultEntry> part);

private:
  std::vector<FaultEntry> without_duplicates(std::span<const FaultEntry> part);
  static std::vector<BlockFaultRecord> by_block(std::span<const FaultEntry> entries);
  template <class Record>
  std::vector<Message> in_messages(std::span<const Record> records, Bytes record_size) const;

  Options options_;
  std::map<VirtAddr, AccessType> strongest_; // of each page that has been reported
  Count uncounted_ = 0;                      // duplicates that no entry has carried yet
};

} // namespace laegis

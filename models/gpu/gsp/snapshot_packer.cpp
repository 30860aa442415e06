#include "models/gpu/gsp/snapshot_packer.h"

#include <utility>

namespace laegis {

std::vector<SnapshotPacker::Message> SnapshotPacker::pack(std::span<const FaultEntry> part) {
  std::vector<FaultEntry> distinct;
  if (options_.drop_duplicates) {
    distinct = without_duplicates(part);
    part = distinct;
  }
  if (options_.coalesce_blocks) {
    return in_messages<BlockFaultRecord>(by_block(part), Bytes{sizeof(BlockFaultRecord)});
  }
  if (options_.one_message) {
    return in_messages(part, Bytes{sizeof(FaultWords)});
  }
  std::vector<Message> messages;
  messages.reserve(part.size());
  for (const FaultEntry& entry : part) {
    messages.push_back(FaultMessage::of(entry));
  }
  return messages;
}

std::vector<FaultEntry> SnapshotPacker::without_duplicates(std::span<const FaultEntry> part) {
  std::vector<FaultEntry> kept;
  std::map<VirtAddr, std::size_t> places;
  for (const FaultEntry& entry : part) {
    const auto [reported, is_new] = strongest_.emplace(entry.page, entry.access);
    if (!is_new && entry.access <= reported->second) {
      ++uncounted_;
      continue;
    }
    reported->second = entry.access;
    if (const auto [place, is_first] = places.emplace(entry.page, kept.size()); is_first) {
      kept.push_back(entry);
    } else {
      kept[place->second] = entry;
      ++uncounted_;
    }
  }
  if (!kept.empty()) {
    kept.front().duplicates = std::exchange(uncounted_, 0);
  }
  return kept;
}

std::vector<BlockFaultRecord> SnapshotPacker::by_block(std::span<const FaultEntry> entries) {
  std::vector<BlockFaultRecord> records;
  std::map<VirtAddr, std::size_t> places;
  for (const FaultEntry& entry : entries) {
    const auto [place, is_first] =
        places.emplace(entry.page.align_down(block_size), records.size());
    BlockFaultRecord& record =
        is_first ? records.emplace_back(BlockFaultRecord{place->first}) : records[place->second];
    record.raw_entries += 1 + entry.duplicates;
    record.faulted.set(page_in_block(entry.page));
    if (entry.access != AccessType::read) {
      record.written.set(page_in_block(entry.page));
    }
  }
  return records;
}

template <class Record>
std::vector<SnapshotPacker::Message> SnapshotPacker::in_messages(std::span<const Record> records,
                                                                 Bytes record_size) const {
  const Count most = options_.one_message ? options_.largest_body / record_size : 1;
  std::vector<Message> messages;
  while (!records.empty()) {
    const auto taken = records.first(std::min<Count>(most, records.size()));
    messages.push_back(FaultMessage::of(taken));
    records = records.subspan(taken.size());
  }
  return messages;
}

} // namespace laegis

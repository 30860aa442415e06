#include "models/abi/fault_message.h"

#include <utility>

namespace laegis {
namespace {

constexpr std::uint8_t valid_entry = 1;
constexpr std::uint8_t valid_head = 2;

// The words of a head.
constexpr std::size_t format_word = 0;
constexpr std::size_t length_word = 1;
enum class BodyFormat : std::uint8_t { entries = 1, blocks = 2 };

bool is_head(const FaultSlot& slot) { return slot.valid == valid_head; }

std::vector<FaultSlot> with_head(BodyFormat format, ByteView body) {
  const Count length = std::bit_ceil(divide_up(body.size(), fault_slot_size.value));
  std::vector<FaultSlot> slots(1 + length);
  slots.front().valid = valid_head;
  slots.front().entry[format_word] = static_cast<Count>(format);
  slots.front().entry[length_word] = length;
  std::ranges::copy(body, FaultMessage{slots}.body().begin());
  return slots;
}

template <Plain Record>
std::vector<Record> records_in(ByteView body) {
  std::vector<Record> records(body.size() / sizeof(Record));
  const ByteSpan bytes = std::as_writable_bytes(std::span{records});
  std::ranges::copy(body.first(bytes.size()), bytes.begin());
  return records;
}

void expand(const BlockFaultRecord& record, std::vector<FaultEntry>& into) {
  Count duplicates = record.raw_entries - record.faulted.count();
  record.faulted.for_each([&](Count page) {
    into.push_back({.page = record.block.page(page),
                    .access = record.written.test(page) ? AccessType::write : AccessType::read,
                    .duplicates = std::exchange(duplicates, 0)});
  });
}

} // namespace

FaultSlot FaultMessage::slot_of(const FaultEntry& entry) {
  return {.entry = entry.pack(), .valid = valid_entry};
}

std::vector<FaultSlot> FaultMessage::of(const FaultEntry& entry) { return {slot_of(entry)}; }

std::vector<FaultSlot> FaultMessage::of(std::span<const FaultEntry> entries) {
  std::vector<FaultWords> words(entries.size());
  std::ranges::transform(entries, words.begin(), &FaultEntry::pack);
  return with_head(BodyFormat::entries, std::as_bytes(std::span{words}));
}

std::vector<FaultSlot> FaultMessage::of(std::span<const BlockFaultRecord> records) {
  return with_head(BodyFormat::blocks, std::as_bytes(records));
}

Bytes FaultMessage::largest_body(Count slots) {
  return fault_slot_size * std::bit_floor(slots - 1);
}

Count FaultMessage::length(const FaultSlot& head, Count most) {
  return 1 + (is_head(head) ? std::min(head.entry[length_word], most - 1) : 0);
}

ByteView FaultMessage::aad() const {
  const FaultSlot& first = slots_.front();
  return is_head(first) ? bytes_of(first.entry) : bytes_of(first.valid);
}

ByteSpan FaultMessage::body() const {
  return is_head(slots_.front()) ? std::as_writable_bytes(slots_.subspan(1))
                                 : writable_bytes_of(slots_.front().entry);
}

bool FaultMessage::has_block_records() const {
  const FaultSlot& first = slots_.front();
  return is_head(first) && first.entry[format_word] == static_cast<Count>(BodyFormat::blocks);
}

void FaultMessage::decode(std::vector<FaultEntry>& into) const {
  const FaultSlot& first = slots_.front();
  if (!is_head(first)) {
    into.push_back(FaultEntry::unpack(first.entry));
  } else if (has_block_records()) {
    for (const BlockFaultRecord& record : records_in<BlockFaultRecord>(body())) {
      expand(record, into);
    }
  } else {
    for (const FaultWords& words : records_in<FaultWords>(body())) {
      if (const FaultEntry entry = FaultEntry::unpack(words); entry.valid) {
        into.push_back(entry);
      }
    }
  }
}

} // namespace laegis

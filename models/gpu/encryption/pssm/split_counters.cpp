#include "models/gpu/encryption/pssm/split_counters.h"

#include <algorithm>

namespace laegis::pssm {
namespace {

constexpr unsigned minor_bits = 7;
constexpr std::uint8_t last_minor = (1U << minor_bits) - 1;

} // namespace

SplitCounters::SplitCounters(const Partitions& partitions)
    : partitions_(partitions),
      groups_(Bytes{sizeof(Group)} * (partitions.share() / counter_group * partitions.count())) {}

std::span<const Count> SplitCounters::of(const Extent& extent) {
  answer_.resize(extent.size / sector);
  auto next = answer_.begin();
  partitions_.for_each_piece(extent, [&](const Piece& piece) {
    const Count major = group_of(piece).major;
    for (const std::uint8_t minor : minors_of(piece)) {
      *next++ = major << minor_bits | minor;
    }
  });
  return answer_;
}

bool SplitCounters::is_spent(const Piece& piece) const {
  return std::ranges::count(minors_of(piece), last_minor) > 0;
}

void SplitCounters::raise(const Piece& piece) {
  for (std::uint8_t& minor : minors_of(piece)) {
    ++minor;
  }
}

void SplitCounters::renew_group(const Piece& piece) {
  Group& group = group_of(piece);
  group = {group.major + 1, {}};
}

SplitCounters::Group& SplitCounters::group_of(const Piece& piece) const {
  const Count index = piece.local / counter_group * partitions_.count() + piece.partition;
  return reinterpret_cast<Group*>(groups_.data())[index];
}

std::span<std::uint8_t> SplitCounters::minors_of(const Piece& piece) const {
  return std::span{group_of(piece).minors}.subspan(piece.local % counter_group / sector,
                                                   piece.size / sector);
}

} // namespace laegis::pssm

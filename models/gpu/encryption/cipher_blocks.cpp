#include "models/gpu/encryption/cipher_blocks.h"

#include "models/tlm/direct_port.h"

#include <algorithm>

namespace laegis {
namespace {

constexpr Bytes padded_element = 16_B;

std::uint64_t end_of(const Extent& extent) { return extent.address + extent.size.value; }

Extent widened(const Extent& extent, Bytes unit) {
  const Bytes before = GpuAddr{extent.address}.offset_in(unit);
  return {extent.address - before.value, round_up(before + extent.size, unit),
          extent.data != nullptr ? extent.data - before.value : nullptr};
}

/// Each 2 MiB frame has a tweak of its own, so nothing is joined across two.
bool join(std::vector<Extent>& extents, const Extent& next) {
  if (extents.empty() || next.address < extents.back().address ||
      next.address > end_of(extents.back()) ||
      (next.address ^ extents.back().address) >= block_size.value) {
    return false;
  }
  Extent& last = extents.back();
  last.size = Bytes{std::max(end_of(last), end_of(next)) - last.address};
  return true;
}

} // namespace

void CipherBlocks::cover(const MemoryAccess& request) {
  all_.clear();
  partial_.clear();
  lines_.clear();
  places_.clear();
  if (request.access.buffer != nullptr) {
    find_lines(request.extents);
  }
  for (const Extent& extent : request.extents) {
    std::byte* place = nullptr;
    if (!lines_.empty()) {
      const Extent& line =
          std::ranges::upper_bound(lines_, extent.address, {}, &Extent::address)[-1];
      place = line.data + (extent.address - line.address);
    }
    places_.push_back(place);
    add_blocks(request.access, extent, place);
  }
}

void CipherBlocks::exchange(const MemoryAccess& request) const {
  for (std::size_t i = 0; i < request.extents.size(); ++i) {
    apply_access(places_[i], request.extents[i], request.access.type, request.access.combine);
  }
}

void CipherBlocks::find_lines(std::span<const Extent> extents) {
  for (const Extent& extent : extents) {
    all_.push_back(widened({extent.address, extent.size, nullptr}, line_));
  }
  std::ranges::sort(all_, {}, &Extent::address);
  for (const Extent& next : all_) {
    if (!join(lines_, next)) {
      lines_.push_back(next);
    }
  }
  all_.clear();

  Bytes total;
  for (const Extent& line : lines_) {
    total += line.size;
  }
  buffer_.assign(total.value, std::byte{});
  std::byte* next = buffer_.data();
  for (Extent& line : lines_) {
    line.data = std::exchange(next, next + line.size.value);
  }
}

void CipherBlocks::add_blocks(const Access& access, const Extent& extent, std::byte* place) {
  const Extent blocks = widened({extent.address, extent.size, place}, block_);
  // A gather is not coalesced here, since it is not without a cipher.
  if (access.indices != nullptr || !join(all_, blocks)) {
    all_.push_back(blocks);
  }
  if (access.padded && block_ <= padded_element) {
    return;
  }
  const bool ragged_start = blocks.address != extent.address;
  if (ragged_start) {
    partial_.push_back({blocks.address, block_, blocks.data});
  }
  if (end_of(blocks) != end_of(extent) && !(ragged_start && blocks.size == block_)) {
    const Bytes last = blocks.size - block_;
    partial_.push_back({blocks.address + last.value, block_,
                        place != nullptr ? blocks.data + last.value : nullptr});
  }
}

} // namespace laegis

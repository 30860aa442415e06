#include "models/gpu/encryption/pssm/sector_cipher.h"

#include <algorithm>

namespace laegis::pssm {
namespace {

constexpr SectorMacs::Mac blank = 0;

ByteSpan bytes_in(const Extent& extent) { return {extent.data, extent.size.value}; }

Extent sector_of(const Extent& extent, Count index) {
  const Bytes offset = sector * index;
  return {extent.address + offset.value, sector, extent.data + offset.value};
}

} // namespace

SectorCipher::SectorCipher(const Context& context, SplitCounters& counters, Bytes memory_size)
    : counters_(counters), cipher_(context.secret("pssm pads"), sector),
      authenticator_(context.secret("pssm macs")), macs_(memory_size / sector),
      pages_(memory_size) {}

void SectorCipher::seal(const Extent& extent) {
  const std::span counters = counters_.of(extent);
  cipher_.apply(extent.address, counters, bytes_in(extent), bytes_in(extent));
  compute_macs(extent, counters, macs_of(extent));
  std::ranges::fill(pages_.over(extent.address, extent.size), Page::sealed);
}

void SectorCipher::reseal(const Extent& extent) {
  const std::span macs = macs_of(extent);
  for (std::size_t i = 0; i < macs.size(); ++i) {
    if (macs[i] != blank) {
      seal(sector_of(extent, i));
    }
  }
}

void SectorCipher::decipher(const Extent& extent) {
  cipher_.apply(extent.address, counters_.of(extent), bytes_in(extent), bytes_in(extent));
  const std::span macs = macs_of(extent);
  for (std::size_t i = 0; i < macs.size(); ++i) {
    if (macs[i] == blank) {
      std::ranges::fill(bytes_in(sector_of(extent, i)), std::byte{});
    }
  }
}

std::optional<std::uint64_t> SectorCipher::find_altered(const Extent& extent) {
  const std::span macs = macs_of(extent);
  computed_.resize(macs.size());
  compute_macs(extent, counters_.of(extent), computed_);
  for (std::size_t i = 0; i < macs.size(); ++i) {
    if (macs[i] != blank && macs[i] != computed_[i]) {
      return sector_of(extent, i).address;
    }
  }
  return std::nullopt;
}

void SectorCipher::make_blank(const Extent& extent) { std::ranges::fill(macs_of(extent), blank); }

void SectorCipher::drop_pages(const Extent& extent, Page state) {
  GpuAddr address = GpuAddr{extent.address}.align_down(page_size);
  for (Page& page : pages_.over(extent.address, extent.size)) {
    if (std::exchange(page, state) == Page::sealed) {
      make_blank({address.value, page_size, nullptr});
    }
    address += page_size;
  }
}

std::span<SectorCipher::Mac> SectorCipher::macs_of(const Extent& extent) const {
  return {macs_.data() + Bytes{extent.address} / sector, extent.size / sector};
}

void SectorCipher::compute_macs(const Extent& extent, std::span<const Count> counters,
                                std::span<Mac> macs) {
  constexpr Count batch = page_size / sector;
  for (std::size_t first = 0; first < macs.size(); first += batch) {
    const Count count = std::min(batch, macs.size() - first);
    authenticator_.compute(sector_of(extent, first).address, counters.subspan(first, count),
                           bytes_in(extent).subspan((sector * first).value), macs.subspan(first));
  }
  std::ranges::replace(macs, blank, Mac{1});
}

} // namespace laegis::pssm

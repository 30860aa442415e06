#include "firmware/uvm/core/va_space.h"

#include "models/base/config/value.h"
#include "models/base/util/errors.h"

namespace laegis::uvm {
namespace {

/// Left free after each allocation, so that an overrun faults and does not land in a neighbour.
constexpr Bytes guard = block_size;

static_assert(VaSpace::size / block_size <= iv_bank_entries, "every block can have an ID");

} // namespace

VaSpace::VaSpace()
    : addresses_(base.value, size, block_size), ids_(0, Bytes{iv_bank_entries}, 1_B) {}

VirtAddr VaSpace::allocate(Bytes bytes, MemoryKind memory_kind, bool is_peers) {
  const auto first = bytes < size ? addresses_.allocate(bytes + guard) : std::nullopt;
  if (!first) {
    throw InputError("the workload allocates more than the " + to_text(size) +
                     " of managed address space");
  }
  const VirtAddr allocation{*first};
  allocations_[allocation] = bytes;
  for (Bytes offset; offset < bytes; offset += block_size) {
    const Count pages = divide_up(std::min(block_size, bytes - offset), page_size);
    const auto id = static_cast<BlockId>(ids_.allocate(1_B).value());
    VaBlock block{allocation + offset, pages, id, memory_kind};
    block.is_peers = is_peers;
    blocks_.emplace(block.base, block);
    counts_.at(static_cast<std::size_t>(memory_kind)) += is_peers ? 0 : 1;
  }
  peak_blocks_ = std::max(peak_blocks_, blocks_in(MemoryKind::managed));
  return allocation;
}

std::vector<VaBlock*> VaSpace::blocks_of(VirtAddr allocation) {
  const auto found = allocations_.find(allocation);
  if (found == allocations_.end()) {
    device_error("driver", "no allocation starts here", allocation.value);
  }
  std::vector<VaBlock*> blocks;
  for (Bytes offset; offset < found->second; offset += block_size) {
    blocks.push_back(&blocks_.at(allocation + offset));
  }
  return blocks;
}

void VaSpace::free(VirtAddr allocation) {
  for (const VaBlock* block : blocks_of(allocation)) {
    counts_.at(static_cast<std::size_t>(block->residence)) -= block->is_peers ? 0 : 1;
    ids_.release(index_of(block->id), 1_B);
    blocks_.erase(VirtAddr{block->base});
  }
  addresses_.release(allocation.value, allocations_.at(allocation) + guard);
  allocations_.erase(allocation);
}

bool VaSpace::holds(VirtAddr first, Bytes bytes) const {
  const auto next = allocations_.upper_bound(first);
  if (next == allocations_.begin()) {
    return false;
  }
  const auto& [start, length] = *std::prev(next);
  return first - start < length && bytes <= length - (first - start);
}

std::vector<std::pair<VaBlock*, PageMask>> VaSpace::pages_in(VirtAddr first, Bytes bytes) {
  std::vector<std::pair<VaBlock*, PageMask>> found;
  for (VirtAddr from = first, end = first + bytes; from < end;) {
    const VirtAddr to = std::min(end, from.align_down(block_size) + block_size);
    const VirtAddr last{to.value - 1};
    VaBlock* block = find(last);
    if (block == nullptr) {
      device_error("driver", "a hint covers memory that is not allocated", last.value);
    }
    const Count page = page_in_block(from);
    found.emplace_back(block, PageMask{{page, page_in_block(last) + 1 - page}});
    from = to;
  }
  return found;
}

std::vector<std::pair<VaBlock*, PageMask>> VaSpace::managed_pages_in(AddressRange range) {
  std::vector<std::pair<VaBlock*, PageMask>> found;
  const VirtAddr end = range.first + std::min(range.size, Bytes{~range.first.value});
  for (auto next = blocks_.lower_bound(range.first.align_down(block_size));
       next != blocks_.end() && next->first < end && range.size > 0_B; ++next) {
    VaBlock& block = next->second;
    const Count first = page_in_block(std::max(range.first, block.base));
    const Count last = divide_up(std::min(end - block.base, page_size * block.pages), page_size);
    if (block.residence == MemoryKind::managed && first < last) {
      found.emplace_back(&block, PageMask{{first, last - first}});
    }
  }
  return found;
}

AddressRange VaSpace::allocation_of(const VaBlock& block) const {
  const auto& [first, bytes] = *std::prev(allocations_.upper_bound(block.base));
  return {first, bytes};
}

VaBlock* VaSpace::find(VirtAddr address) {
  const auto found = blocks_.find(address.align_down(block_size));
  return found != blocks_.end() && page_in_block(address) < found->second.pages ? &found->second
                                                                                : nullptr;
}

} // namespace laegis::uvm

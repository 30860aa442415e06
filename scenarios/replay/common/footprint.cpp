#include "scenarios/replay/common/footprint.h"

#include "models/base/config/value.h"

namespace laegis::traces {
namespace {

[[noreturn]] void refuse_size() {
  throw LimitExceeded("the 2 MiB blocks that the trace touches pass the limit of " +
                      to_text(Footprint::limit));
}

} // namespace

void Footprint::touch(TraceAddr first, Bytes size, bool reads_input) {
  if (size > limit) {
    refuse_size();
  }
  const TraceAddr end = first + size;
  if (end < first) {
    throw LimitExceeded("the access runs past the end of the 64-bit address space");
  }
  for (TraceAddr from = first; from < end;) {
    const Bytes offset = from.offset_in(block_size);
    const Bytes part = std::min(end - from, block_size - offset);
    const Count first_page = offset / page_size;
    const PageMask pages{{first_page, divide_up(offset + part, page_size) - first_page}};
    TracedBlock& block = blocks_[from.align_down(block_size)];
    if (block_size * blocks_.size() > limit) {
      refuse_size();
    }
    if (reads_input) {
      block.inputs |= pages - block.touched;
    }
    block.touched |= pages;
    from += part;
  }
}

Count Footprint::count(PageMask TracedBlock::* pages) const {
  Count total = 0;
  for (const auto& [address, block] : blocks_) {
    total += (block.*pages).count();
  }
  return total;
}

Count Footprint::allocate(Runtime& runtime) {
  const auto apart = [](const auto& a, const auto& b) { return b.first - a.first != block_size; };
  Count allocations = 0;
  for (auto next = blocks_.begin(); next != blocks_.end(); ++allocations) {
    auto last = std::adjacent_find(next, blocks_.end(), apart);
    if (last == blocks_.end()) {
      --last;
    }
    const TraceAddr first = next->first;
    const Bytes size = last->first - first + page_size * last->second.touched.runs().back().end();
    const VirtAddr base = runtime.allocate<std::byte>(size.value).base;
    for (const auto end = std::next(last); next != end; ++next) {
      next->second.base = base + (next->first - first);
    }
  }
  return allocations;
}

VirtAddr Footprint::translate(TraceAddr address) const {
  return blocks_.at(address.align_down(block_size)).base + address.offset_in(block_size);
}

void Footprint::for_each_input(const std::function<void(TraceAddr, Bytes)>& visit) const {
  for (const auto& [address, block] : blocks_) {
    for (const PageRun run : block.inputs.runs()) {
      visit(address.page(run.first), page_size * run.count);
    }
  }
}

} // namespace laegis::traces

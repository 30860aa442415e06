#include "platform/cuda/simt/coalescer.h"

#include <algorithm>

namespace laegis::cuda {
namespace {

constexpr Bytes sector = 32_B;
constexpr Bytes index_reach{UINT32_MAX};

void fill_registers(const Coalescer::Run& run, const std::byte* from) {
  if (run.element == run.width && !run.is_broadcast) {
    std::memcpy(run.values, from, run.size().value);
  } else if (run.element == 4 && run.width == 4) {
    std::uint32_t value = 0;
    std::memcpy(&value, from, sizeof value);
    std::fill_n(lanes_of<std::uint32_t>(run.values), run.lanes, value);
  } else {
    std::memset(run.values, 0, std::size_t{run.width} * run.lanes);
    for (std::size_t lane = 0; lane < run.lanes; ++lane) {
      std::memcpy(run.values + lane * run.width, from + (run.is_broadcast ? 0 : lane * run.element),
                  run.element);
    }
  }
}

} // namespace

void Coalescer::store(const Run& run) {
  stores_.push_back({run.address, run.address + run.size(), run});
  if (run.element == run.width) {
    stored_.insert(stored_.end(), run.values, run.values + run.size().value);
    return;
  }
  for (std::size_t lane = 0; lane < (run.is_broadcast ? 1U : run.lanes); ++lane) {
    const std::byte* value = run.values + lane * run.width;
    stored_.insert(stored_.end(), value, value + run.element);
  }
}

void Coalescer::atomic(VirtAddr address, AtomicOp function, ByteView operand, ByteView compared,
                       std::byte* result) {
  atomics_.push_back(
      {address, function, result, operands_.size(), size_of(operand), !compared.empty()});
  operands_.insert(operands_.end(), operand.begin(), operand.end());
  operands_.insert(operands_.end(), compared.begin(), compared.end());
}

std::size_t Coalescer::merge(std::vector<Piece>& pieces, Bytes granule,
                             std::vector<Extent>& extents) {
  // Only one block runs at a time.
  static std::vector<std::pair<std::uint64_t, Piece*>> order;
  order.clear();
  for (Piece& piece : pieces) {
    order.emplace_back(piece.first.value, &piece);
  }
  const auto earlier = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (!std::ranges::is_sorted(order, earlier)) {
    std::ranges::sort(order, earlier);
  }
  const std::uint64_t spare = granule.value - 1;
  std::size_t before = 0; // the last extent
  for (const auto& [address, piece] : order) {
    const VirtAddr first{address & ~spare};
    const VirtAddr end{(piece->end.value + spare) & ~spare};
    if (extents.empty() || first > extents.back().end) {
      before += extents.empty() ? 0 : extents.back().size().value;
      extents.push_back({first, end});
    }
    extents.back().end = std::max(extents.back().end, end);
    piece->offset = before + (piece->first - extents.back().first).value;
  }
  return extents.empty() ? 0 : before + extents.back().size().value;
}

/// Extents of one size are the rows of one access.
void Coalescer::issue_extents(Block& block, AccessType type, std::span<const Extent> extents,
                              std::byte* buffer) {
  while (!extents.empty()) {
    const VirtAddr base = extents[0].first;
    const Bytes size = extents[0].size();
    const Bytes pitch = extents.size() > 1 ? extents[1].first - base : size;
    Count rows = 1;
    bool is_regular = true;
    for (; rows < extents.size() && extents[rows].size() == size &&
           extents[rows].first - base <= index_reach;
         ++rows) {
      is_regular = is_regular && extents[rows].first == base + pitch * rows;
    }
    const std::uint32_t* indices = is_regular ? nullptr : indices_.data() + indices_.size();
    for (Count row = 0; !is_regular && row < rows; ++row) {
      indices_.push_back(static_cast<std::uint32_t>((extents[row].first - base).value));
    }
    block.accesses().push_back({type, base, size, rows, is_regular ? pitch : 1_B, indices, buffer});
    buffer += (size * rows).value;
    extents = extents.subspan(rows);
  }
}

void Coalescer::issue_stores(Block& block) {
  merged_.resize(merge(stores_, 1_B, written_));
  const std::byte* from = stored_.data();
  for (const Piece& piece : stores_) { // in order, so that the last one stands
    std::memcpy(&merged_[piece.offset], from, piece.run.size().value);
    from += piece.run.size().value;
  }
  issue_extents(block, AccessType::write, written_, merged_.data());
}

void Coalescer::issue_atomics(Block& block) {
  for (std::span<const Atomic> rest = atomics_; !rest.empty();) {
    const Atomic& first = rest[0];
    const VirtAddr base = first.address.align_down(Bytes{index_reach.value + 1});
    const std::uint32_t* indices = indices_.data() + indices_.size();
    Count rows = 0;
    do {
      indices_.push_back(static_cast<std::uint32_t>((rest[rows++].address - base).value));
    } while (!first.compares && rows < rest.size() && rest[rows].function == first.function &&
             rest[rows].address.value - base.value <= index_reach.value);
    block.accesses().push_back({AccessType::atomic, base, first.size, rows, 1_B, indices,
                                &operands_[first.offset], first.function});
    rest = rest.subspan(rows);
  }
}

void Coalescer::issue_loads(Block& block) {
  std::span<const Extent> missed{read_.data(), 0};
  std::byte* missed_bytes = loaded_.data();
  std::byte* to = loaded_.data();
  const std::byte* from = cache_.data();
  auto held = cached_.begin();
  for (const Extent& wanted : read_) {
    for (; held != cached_.end() && held->end < wanted.end; ++held) {
      from += held->size().value;
    }
    to += wanted.size().value;
    if (held == cached_.end() || held->first > wanted.first) {
      missed = {missed.data(), missed.size() + 1};
      has_missed_ = true;
      continue;
    }
    std::memcpy(to - wanted.size().value, from + (wanted.first - held->first).value,
                wanted.size().value);
    issue_extents(block, AccessType::read, std::exchange(missed, {&wanted + 1, 0}),
                  std::exchange(missed_bytes, to));
  }
  issue_extents(block, AccessType::read, missed, missed_bytes);
}

bool Coalescer::loads_overlap_writes() const {
  const auto is_read = [&](VirtAddr first, VirtAddr end) {
    const auto next = std::ranges::upper_bound(read_, first, {}, &Extent::end);
    return next != read_.end() && next->first < end;
  };
  return std::ranges::any_of(written_,
                             [&](Extent each) { return is_read(each.first, each.end); }) ||
         std::ranges::any_of(atomics_, [&](const Atomic& each) {
           return is_read(each.address, each.address + each.size);
         });
}

bool Coalescer::issue(Block& block) {
  if (!std::exchange(writes_issued_, true)) {
    indices_.reserve(size()); // accesses point into it
    loaded_.resize(merge(loads_, sector, read_));
    issue_stores(block);
    issue_atomics(block);
    // A write may fault where a read does not, and the read would then see the old bytes.
    if (loads_overlap_writes()) {
      bypass_cache();
      return false;
    }
  }
  issue_loads(block);
  return true;
}

void Coalescer::deliver() {
  for (const Piece& piece : loads_) {
    fill_registers(piece.run, &loaded_[piece.offset]);
  }
  for (const Atomic& atomic : atomics_) {
    if (atomic.result != nullptr) {
      std::memcpy(atomic.result, &operands_[atomic.offset], atomic.size.value);
    }
  }
  cached_.swap(read_);
  cache_.swap(loaded_);
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(loads_, stores_, atomics_, read_, written_, stored_, operands_, indices_);
  writes_issued_ = has_missed_ = false;
}

} // namespace laegis::cuda

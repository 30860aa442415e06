#include "models/gpu/sm/load_store_unit.h"

namespace laegis {
namespace {

std::byte* data_of(const Access& access, Count row) {
  return access.buffer != nullptr ? access.buffer + (access.row_size * row).value : nullptr;
}

} // namespace

Time LoadStoreUnit::issue(unsigned sm, std::span<const Access> accesses, StalledAccesses& missed,
                          Time at) {
  begin(sm, at);
  for (const Access& access : accesses) {
    for (Count row = 0; row < access.rows; row = add_mapped_rows(access, row + 1)) {
      add(access, access.row(row), access.row_size, data_of(access, row), missed);
    }
  }
  flush();
  return done_;
}

inline Count LoadStoreUnit::add_mapped_rows(const Access& access, Count first) {
  if (first == access.rows || access.row_size == 0_B || access.row_size > mapping_.size) {
    return first;
  }
  // These are copies, or each store would make the compiler load them again.
  const Access rows = access;
  const Translation::Mapping mapping = mapping_;
  Count row = first;
  for (; row < rows.rows; ++row) {
    const Bytes offset = rows.row(row) - mapping.base;
    if (offset > mapping.size - rows.row_size) {
      break;
    }
    extents_.emplace_back() = {(mapping.frame + offset).value, rows.row_size, data_of(rows, row)};
  }
  bytes_moved_ += (rows.row_size * (row - first)).value;
  return row;
}

Time LoadStoreUnit::retry(unsigned sm, StalledAccesses& missed, Time at) {
  begin(sm, at);
  retried_.clear();
  retried_.swap(missed);
  for (const StalledAccess& part : retried_) {
    add(*part.access, part.address, part.size, part.data, missed);
  }
  flush();
  return done_;
}

void LoadStoreUnit::begin(unsigned sm, Time at) {
  sm_ = sm;
  start_ = done_ = at;
  operations_ = 0;
  access_ = nullptr;
}

inline void LoadStoreUnit::add_extent(Bytes offset, Bytes size, std::byte* data) {
  extents_.emplace_back() = {(mapping_.frame + offset).value, size, data};
  bytes_moved_ += size.value;
}

[[gnu::always_inline]] inline void LoadStoreUnit::add(const Access& access, VirtAddr address,
                                                      Bytes size, std::byte* data,
                                                      StalledAccesses& missed) {
  if (&access != access_) {
    flush();
    access_ = &access;
    translated_ = start_;
    mapping_ = {};
    missing_page_.reset();
  }
  if (access.type == AccessType::atomic && within_page(address, size) < size) [[unlikely]] {
    add_straddling_atomic({&access, address, size, data}, missed);
    return;
  }
  for (Bytes part; size > 0_B; address += part, size = size - part) {
    if (mapping_.covers(address) || translate(address)) {
      const Bytes offset = address - mapping_.base;
      part = std::min(size, mapping_.size - offset);
      add_extent(offset, part, data);
    } else {
      part = within_page(address, size);
      missed.emplace_back() = {&access, address, part, data};
    }
    data = data != nullptr ? data + part.value : nullptr;
  }
}

// Memory combines whole elements, so one that lies in several frames is read and written here.
void LoadStoreUnit::add_straddling_atomic(const StalledAccess& atomic, StalledAccesses& missed) {
  std::vector<std::byte> element(atomic.data != nullptr ? atomic.size.value : 0);
  std::vector<Extent> pieces;
  bool whole = true;
  for (Bytes done; done < atomic.size;) {
    const VirtAddr address = atomic.address + done;
    if (mapping_.covers(address) || translate(address)) {
      const Bytes offset = address - mapping_.base;
      pieces.push_back({(mapping_.frame + offset).value,
                        std::min(atomic.size - done, mapping_.size - offset),
                        element.empty() ? nullptr : &element[done.value]});
      done += pieces.back().size;
    } else {
      whole = false;
      done += within_page(address, atomic.size - done);
    }
  }
  if (!whole) {
    missed.push_back(atomic);
    return;
  }
  bytes_moved_ += atomic.size.value;
  if (pieces.size() == 1) {
    extents_.push_back({pieces.front().address, atomic.size, atomic.data});
    return;
  }
  Access step{.type = AccessType::read,
              .base = atomic.address,
              .row_size = atomic.size,
              .rows = 1,
              .pitch = atomic.size,
              .indices = nullptr,
              .buffer = pieces.front().data,
              .padded = access_->padded};
  send(step, pieces, translated_);
  if (!element.empty()) {
    access_->combine(element.data(), atomic.data);
  }
  step.type = AccessType::write;
  send(step, pieces, done_);
}

[[gnu::always_inline]] inline bool LoadStoreUnit::translate(VirtAddr address) {
  if (missing_page_ == address.align_down(page_size)) {
    return false;
  }
  Translation request{address, access_->type, sm_};
  const Time answered = mmu_.call(request, start_);
  if (request.mapping.size == 0_B) {
    missing_page_ = address.align_down(page_size);
    return false;
  }
  mapping_ = request.mapping;
  translated_ = std::max(translated_, answered);
  return true;
}

[[gnu::always_inline]] inline void LoadStoreUnit::send(const Access& access,
                                                       std::span<const Extent> extents, Time at) {
  MemoryAccess request{access, extents};
  done_ = std::max(done_, memory_.call(request, at) + latency_);
  start_ = request.holds_up ? done_ : start_;
  operations_ += request.operations;
}

[[gnu::always_inline]] inline void LoadStoreUnit::flush() {
  if (!extents_.empty()) {
    send(*access_, extents_, translated_);
    extents_.clear();
  }
}

} // namespace laegis

#include "models/gpu/sm/load_store_unit.h"

namespace laegis {

Time LoadStoreUnit::issue(unsigned sm, std::span<const Access> accesses, StalledAccesses& missed,
                          Time at) {
  begin(sm, at);
  for (const Access& access : accesses) {
    for (Count row = 0; row < access.rows; ++row) {
      std::byte* data =
          access.buffer != nullptr ? access.buffer + (access.row_size * row).value : nullptr;
      add({&access, access.row(row), access.row_size, data}, missed);
    }
  }
  flush();
  return done_;
}

Time LoadStoreUnit::retry(unsigned sm, StalledAccesses& missed, Time at) {
  begin(sm, at);
  retried_.clear();
  retried_.swap(missed);
  for (const StalledAccess& part : retried_) {
    add(part, missed);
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

void LoadStoreUnit::add(StalledAccess part, StalledAccesses& missed) {
  if (part.access != access_) {
    flush();
    access_ = part.access;
    translated_ = start_;
    mapping_ = {};
    missing_page_.reset();
  }
  while (part.size > 0_B) {
    Bytes size;
    if (mapping_.covers(part.address) || translate(part.address)) {
      const Bytes offset = part.address - mapping_.base;
      size = std::min(part.size, mapping_.size - offset);
      extents_.push_back({(mapping_.frame + offset).value, size, part.data});
      bytes_moved_ += size.value;
    } else {
      size = std::min(part.size, page_size - part.address.offset_in(page_size));
      missed.push_back({part.access, part.address, size, part.data});
    }
    part = {part.access, part.address + size, part.size - size,
            part.data != nullptr ? part.data + size.value : nullptr};
  }
}

bool LoadStoreUnit::translate(VirtAddr address) {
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

void LoadStoreUnit::flush() {
  if (!extents_.empty()) {
    MemoryAccess request{*access_, extents_};
    done_ = std::max(done_, memory_.call(request, translated_) + latency_);
    start_ = request.holds_up ? done_ : start_;
    operations_ += request.operations;
    extents_.clear();
  }
}

} // namespace laegis

#include "models/abi/kernel.h"

#include "models/base/util/errors.h"
#include "models/base/util/flat_map.h"

namespace laegis {

namespace {

/// Frames that blocks have finished with, by size. There are never more than were resident at once.
FlatMap<std::vector<void*>> spare_frames;

} // namespace

void* BlockTask::promise_type::operator new(std::size_t size) {
  std::vector<void*>& spare = spare_frames[size];
  if (spare.empty()) {
    return ::operator new(size);
  }
  void* frame = spare.back();
  spare.pop_back();
  return frame;
}

void BlockTask::promise_type::operator delete(void* frame, std::size_t size) {
#ifdef __SANITIZE_ADDRESS__ // which must see a buffer that outlives its block
  ::operator delete(frame, size);
#else
  spare_frames[size].push_back(frame);
#endif
}

void Block::spread_last_access(Bytes element, Bytes stride) {
  accesses_.back().padded = true;
  const Access packed = accesses_.back();
  if (packed.row_size == element) {
    return;
  }
  accesses_.pop_back();
  for (Count row = 0; row < packed.rows; ++row) {
    std::byte* buffer =
        packed.buffer != nullptr ? packed.buffer + (packed.row_size * row).value : nullptr;
    accesses_.push_back({packed.type, packed.row(row), element, packed.row_size / element, stride,
                         nullptr, buffer, nullptr, true});
  }
}

void Block::refuse_small_buffer(VirtAddr address) {
  device_error("gpu.sm", "a kernel's local buffer is smaller than its access", address.value);
}

Count KernelTable::add(Kernel kernel) {
  kernels_.emplace(++last_handle_, std::move(kernel));
  return last_handle_;
}

std::span<const VirtAddr> KernelTable::arguments_of(Count handle) const {
  const auto found = kernels_.find(handle);
  return found != kernels_.end() ? found->second.arguments : std::span<const VirtAddr>{};
}

Kernel KernelTable::take(Count handle) {
  auto entry = kernels_.extract(handle);
  if (entry.empty()) {
    device_error("gpu.sm", "no kernel has the handle " + std::to_string(handle));
  }
  last_started_ = {handle, entry.mapped().name, entry.mapped().arguments};
  return std::move(entry.mapped());
}

} // namespace laegis

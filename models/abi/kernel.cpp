#include "models/abi/kernel.h"

#include "models/base/errors.h"

namespace laegis {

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
  return std::move(entry.mapped());
}

} // namespace laegis

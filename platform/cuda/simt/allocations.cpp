#include "platform/cuda/simt/allocations.h"

#include <fmt/format.h>

namespace laegis::cuda {

std::string Allocations::describe(Pointer pointer) const {
  const std::uint64_t near = block_size.value / 2;
  if (!is_global(pointer + near)) {
    return pointer < block_size.value ? "through a null pointer"
                                      : "in memory that the CUDA runtime did not allocate";
  }
  const auto name = [](const Allocation& allocation) {
    constexpr std::array spaces{"pageable", "pinned", "device", "managed"};
    return fmt::format("a {} allocation of {} bytes",
                       spaces.at(static_cast<std::size_t>(allocation.space)),
                       allocation.size.value);
  };
  if (const Allocation* own = before(pointer);
      own != nullptr && pointer - own->first < own->size.value + near) {
    return fmt::format("at byte {} of {}", pointer - own->first, name(*own));
  }
  if (const Allocation* next = before(pointer + near); next != nullptr && next->first > pointer) {
    return fmt::format("{} bytes before {}", next->first - pointer, name(*next));
  }
  return "in memory that was freed, or is far outside any allocation";
}

} // namespace laegis::cuda

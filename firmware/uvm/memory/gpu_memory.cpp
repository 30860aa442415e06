#include "firmware/uvm/memory/gpu_memory.h"

#include "firmware/uvm/core/va_space.h"
#include "models/abi/page_table.h"

namespace laegis::uvm {
namespace {

const Param<SizeOrShare> memory_limit{
    driver_model,
    "driver.memory_limit",
    "100%",
    {"1B", "1TiB"},
    "GPU memory for managed pages: a size, or a share of the 2 MiB blocks allocated. It is "
    "rounded up to 2 MiB chunks, at least two, and is never more than HBM has. Several GPUs divide "
    "a share below 100%."};

constexpr Count fewest_chunks = 2;
constexpr Bytes directory_area = 4_MiB;
constexpr Bytes pde0_table_reach = 512_MiB;
static_assert(VaSpace::size / pde0_table_reach + 16 <= directory_area / mmu::directory_size);

} // namespace

GpuMemory::GpuMemory(Machine machine, Count gpus)
    : limit_(machine.context.config[memory_limit]), gpus_(gpus),
      next_directory_{round_up(Bytes{machine.hal.read(reg::iv_bank_size)}, page_size).value},
      small_tables_(next_directory_ + directory_area) {
  const Bytes size{machine.hal.read(reg::memory_size)};
  const Count most = size / block_size;
  big_tables_ = small_tables_ + mmu::small_table_size * most;
  const Bytes reserved =
      round_up(Bytes{big_tables_.value} + mmu::big_table_size * most, block_size);
  if (const Bytes needed = reserved + block_size * fewest_chunks; size < needed) {
    machine.context.config.refuse("hbm.capacity",
                                  "the IV Bank, the page tables and two chunks need " +
                                      to_text(needed) + " of HBM");
  }
  chunks_ = GpuAddr{reserved.value};
  capacity_ = (size - reserved) / block_size;
}

GpuAddr GpuMemory::take_directory() {
  return std::exchange(next_directory_, next_directory_ + mmu::directory_size);
}

GpuAddr GpuMemory::small_table_of(GpuAddr chunk) const {
  return small_tables_ + mmu::small_table_size * ((chunk - chunks_) / block_size);
}

GpuAddr GpuMemory::big_table_of(GpuAddr chunk) const {
  return big_tables_ + mmu::big_table_size * ((chunk - chunks_) / block_size);
}

Count GpuMemory::room_for_device_memory() const {
  return capacity_ - std::min(capacity_, table_chunks_ + fewest_chunks);
}

std::optional<GpuAddr> GpuMemory::take_chunk(Bytes footprint, Count device_blocks) {
  const Bytes limit = limit_.of(footprint);
  // At 100% any GPU may need all, if only for its duplicates.
  const Count sharers = limit_.is_share && limit < footprint ? gpus_ : 1;
  return take_chunk_within(table_chunks_ + device_blocks +
                           std::max(divide_up(limit, block_size * sharers), fewest_chunks));
}

std::optional<GpuAddr> GpuMemory::take_table() {
  if (free_tables_.empty()) {
    const std::optional<GpuAddr> chunk = take_chunk_within(capacity_);
    if (!chunk) {
      return std::nullopt;
    }
    ++table_chunks_;
    for (Bytes offset; offset < block_size; offset += mmu::small_table_size) {
      free_table(*chunk + offset);
    }
  }
  const GpuAddr table = free_tables_.back();
  free_tables_.pop_back();
  return table;
}

std::optional<GpuAddr> GpuMemory::take_chunk_within(Count allowed) {
  if (ever_taken_ - returned_.size() >= std::min(allowed, capacity_)) {
    return std::nullopt;
  }
  if (returned_.empty()) {
    return chunks_ + block_size * ever_taken_++;
  }
  const GpuAddr chunk = returned_.back();
  returned_.pop_back();
  return chunk;
}

} // namespace laegis::uvm

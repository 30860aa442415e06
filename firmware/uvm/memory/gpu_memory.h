#pragma once

#include "firmware/uvm/core/uvm.h"

namespace laegis::uvm {

/// Divides HBM: the IV Bank, page directories, each chunk's leaf tables, and then 2 MiB chunks.
class GpuMemory {
public:
  GpuMemory(Machine machine, Count gpus);

  /// Zeroed, and never given back.
  GpuAddr take_directory();
  GpuAddr small_table_of(GpuAddr chunk) const;
  GpuAddr big_table_of(GpuAddr chunk) const;

  /// Nothing if HBM is full, or as full as `driver.memory_limit` allows for this footprint.
  /// Device memory is outside that limit.
  std::optional<GpuAddr> take_chunk(Bytes footprint, Count device_blocks);
  /// The chunks that device memory may take and still leave room for paging.
  Count room_for_device_memory() const;
  void free_chunk(GpuAddr chunk) { returned_.push_back(chunk); }

  /// For the 4 KiB PTEs of a block that may have no chunk. Nothing if HBM is full.
  std::optional<GpuAddr> take_table();
  void free_table(GpuAddr table) { free_tables_.push_back(table); }

private:
  std::optional<GpuAddr> take_chunk_within(Count allowed);

  SizeOrShare limit_;
  Count gpus_ = 1; // that divide a share among them
  GpuAddr next_directory_;
  GpuAddr small_tables_;
  GpuAddr big_tables_;
  GpuAddr chunks_;
  Count capacity_ = 0;
  Count ever_taken_ = 0;
  std::vector<GpuAddr> returned_;
  Count table_chunks_ = 0; // they are never given back, and are outside the limit
  std::vector<GpuAddr> free_tables_;
};

} // namespace laegis::uvm

#pragma once

#include "block_copier.h"
#include "gpu_memory.h"

namespace minimal {

/// Managed memory, in blocks that are wholly on the CPU, wholly on the GPU, or untouched.
class AddressSpace {
public:
  AddressSpace(Machine machine, Channel& channel)
      : hal_(machine.hal), channel_(channel), gpu_(hal_, channel), copier_(machine, channel) {}

  ~AddressSpace() {
    for (const auto& [block, frames] : blocks_) {
      if (frames.host) {
        hal_.release(*frames.host, block_size);
      }
    }
  }

  VirtAddr allocate(Bytes size) {
    const auto first = addresses_.allocate(size + guard);
    if (!first) {
      device_error("driver", "the 256 GiB of managed addresses have run out");
    }
    const VirtAddr base{*first};
    sizes_[base] = size;
    for (VirtAddr block = base; block < base + size; block += block_size) {
      blocks_[block] = {};
    }
    return base;
  }

  void free(VirtAddr base) {
    if (!sizes_.contains(base)) {
      device_error("driver", "the application freed what is not an allocation", base.value);
    }
    const Bytes size = sizes_.extract(base).mapped();
    for (VirtAddr block = base; block < base + size; block += block_size) {
      const Frames frames = blocks_.extract(block).mapped();
      if (frames.host) {
        hal_.map_user(block, {});
        hal_.release(*frames.host, block_size);
      }
      if (frames.gpu) {
        gpu_.unmap(block);
        gpu_.release(*frames.gpu);
      }
    }
    addresses_.release(base.value, size + guard);
  }

  bool contains(VirtAddr block) const { return blocks_.contains(block); }

  void move_to_gpu(VirtAddr block) {
    auto& [host, gpu] = blocks_.at(block);
    if (gpu) {
      return;
    }
    gpu = gpu_.allocate();
    if (host) {
      hal_.map_user(block, {}); // before the copy, or a store during it would be lost
      copier_.to_gpu(block, *host, *gpu);
      hal_.release(*host, block_size);
      host.reset();
    } else {
      channel_.run({cmd::Zero{*gpu, pages_per_block}});
    }
    gpu_.map(block, *gpu);
  }

  void move_to_cpu(VirtAddr block) {
    auto& [host, gpu] = blocks_.at(block);
    host = hal_.allocate(block_size, Sharing::td_private);
    if (gpu) {
      gpu_.unmap(block);
      copier_.to_host(block, *gpu, *host);
      gpu_.release(*gpu);
      gpu.reset();
    } else {
      hal_.zero_pages(*host, pages_per_block);
    }
    const PageMask all{{0, pages_per_block}};
    hal_.map_user(block, {*host, all, all});
  }

private:
  /// Left unmapped after each allocation, so that an overrun faults.
  static constexpr Bytes guard = block_size;

  struct Frames {
    std::optional<HostAddr> host;
    std::optional<GpuAddr> gpu;
  };

  Hal& hal_;
  Channel& channel_;
  GpuMemory gpu_;
  BlockCopier copier_;
  RangeAllocator addresses_{window_base.value, window_size, block_size};
  std::map<VirtAddr, Bytes> sizes_;
  std::map<VirtAddr, Frames> blocks_;
};

} // namespace minimal

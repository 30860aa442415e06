#pragma once

#include "channel.h"

namespace minimal {

/// Copies 2 MiB blocks between private host memory and HBM. The GPU reaches only shared memory,
/// so they pass through a bounce buffer, sealed under the channel's counters.
class BlockCopier {
public:
  BlockCopier(Machine machine, Channel& channel)
      : machine_(machine), hal_(machine.hal), channel_(channel),
        sealed_(hal_.read(reg::confidential) != 0),
        bounce_(memory_.allocate(block_size, Sharing::shared)),
        trailers_(memory_.allocate(Bytes{sizeof(Tag)} * pages_per_block, Sharing::shared)),
        h2d_{{hal_.session_secret(), {Purpose::page, Direction::h2d, channel.index()}}},
        d2h_{{hal_.session_secret(), {Purpose::page, Direction::d2h, channel.index()}}} {}

  void to_gpu(VirtAddr block, HostAddr from, GpuAddr to) {
    const cmd::Copy copy{bounce_, to, block, block_size};
    if (!sealed_) {
      hal_.copy(bounce_, from, block_size);
      channel_.run({cmd::CopyToGpu{copy}});
      return;
    }
    std::vector<PageMessage> pages = next_messages(h2d_, block, from);
    {
      const ScopedActivity activity{machine_, Activity::cpu_crypto};
      hal_.seal({h2d_.key.id, channel_.index(), std::nullopt, CipherCostMode::per_message, pages});
    }
    for (Count page = 0; page < pages_per_block; ++page) {
      hal_.write(trailer(page), pages[page].trailer);
    }
    channel_.run({cmd::Decrypt{{copy, trailers_, cmd::channel_counter}}});
  }

  void to_host(VirtAddr block, GpuAddr from, HostAddr to) {
    const cmd::Copy copy{bounce_, from, block, block_size};
    if (!sealed_) {
      channel_.run({cmd::CopyToHost{copy}});
      hal_.copy(to, bounce_, block_size);
      return;
    }
    channel_.run({cmd::Encrypt{{copy, trailers_, cmd::channel_counter}}});
    std::vector<PageMessage> pages = next_messages(d2h_, block, to);
    for (Count page = 0; page < pages_per_block; ++page) {
      hal_.read(trailer(page), pages[page].trailer);
    }
    const ScopedActivity activity{machine_, Activity::cpu_crypto};
    hal_.open({d2h_.key.id, channel_.index(), std::nullopt, CipherCostMode::per_message, pages});
  }

private:
  /// The copy engine keeps the same count for itself.
  struct Counter {
    SessionKey key;
    Count pages = 0;
  };

  std::vector<PageMessage> next_messages(Counter& counter, VirtAddr block, HostAddr frames) const {
    std::vector<PageMessage> pages;
    for (Count page = 0; page < pages_per_block; ++page) {
      const Nonce nonce = counter.key.nonce(++counter.pages);
      pages.push_back({frames.page(page), bounce_.page(page), block.page(page), nonce});
    }
    return pages;
  }

  HostAddr trailer(Count page) const { return trailers_ + Bytes{sizeof(Tag)} * page; }

  Machine machine_;
  Hal& hal_;
  OwnedMemory memory_{hal_};
  Channel& channel_;
  bool sealed_;
  HostAddr bounce_;
  HostAddr trailers_;
  Counter h2d_;
  Counter d2h_;
};

} // namespace minimal

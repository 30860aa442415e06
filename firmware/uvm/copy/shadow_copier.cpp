#include "firmware/uvm/core/copier.h"

namespace laegis::uvm {
namespace {

constexpr Bytes cipher_block = 16_B;

/// In a shared domain a copy changes its bytes' address, and so their tweak. The CPU therefore
/// copies them to or from a shadow: host frames that have the device block's own tweaks.
class ShadowCopier : public Copier {
public:
  explicit ShadowCopier(const Parts& parts) : parts_(parts), hal_(parts.machine.hal) {}

  bool is_asynchronous(const CopyJob& /*job*/) const override { return false; }
  bool shares_domain() const override { return true; }

  Fence copy(const CopyJob& job) override {
    const unsigned channel = parts_.channels.user_channel(job.direction);
    if (job.direction == Direction::h2d) {
      fetch_ragged_ends(job, channel);
    }
    Fence last = job.after;
    for (const CopySegment& piece : job.pieces) {
      const HostAddr shadow = shadow_of(piece);
      Push push{channel};
      if (job.direction == Direction::h2d) {
        hal_.copy(shadow, piece.host(), piece.size);
        push.add(cmd::CopyToGpu{whole_blocks(piece)});
      } else {
        push.add(cmd::CopyToHost{whole_blocks(piece)});
        push.when_done([this, piece, shadow] { hal_.copy(piece.host(), shadow, piece.size); });
      }
      last = parts_.channels.submit(std::move(push));
      ++parts_.machine.context.progress;
    }
    parts_.channels.wait(last);
    return last;
  }

private:
  /// An upload's first and last cipher blocks may also hold bytes that it must not change.
  void fetch_ragged_ends(const CopyJob& job, unsigned channel) {
    const CopySegment& first = job.pieces.front();
    const CopySegment& last = job.pieces.back();
    const bool ragged_start = first.device.offset_in(cipher_block) != 0_B;
    const bool ragged_end = (last.device + last.size).offset_in(cipher_block) != 0_B;
    if (!ragged_start && !ragged_end) {
      return;
    }
    Push push{channel};
    push.add(cmd::CopyToHost{whole_blocks(first.part(0_B, 1_B))});
    push.add(cmd::CopyToHost{whole_blocks(last.part(last.size - 1_B, 1_B))});
    parts_.channels.wait(parts_.channels.submit(std::move(push)));
  }

  cmd::Copy whole_blocks(const CopySegment& piece) {
    const Bytes before = piece.device.offset_in(cipher_block);
    return {shadow_of(piece).align_down(cipher_block), piece.gpu.align_down(cipher_block),
            piece.device.align_down(cipher_block), round_up(before + piece.size, cipher_block)};
  }

  HostAddr shadow_of(const CopySegment& piece) {
    VaBlock& block = *parts_.space.find(piece.device);
    if (!block.frames) {
      block.frames = parts_.transfer.allocate_frames(hal_, block);
    }
    return *block.frames + (piece.device - block.base);
  }

  Parts parts_;
  Hal& hal_;
};

const Registered shadow_copier_registered = copier_seam.add<ShadowCopier>(
    copier_seam.model("shadow"),
    "For the transfer `shared-domain`: through host frames with the device memory's tweaks.");

} // namespace
} // namespace laegis::uvm

#include "firmware/uvm/copy/buffer_ring.h"

namespace laegis::uvm {
namespace {

class DirectCopier : public Copier {
public:
  explicit DirectCopier(const Parts& parts) : hal_(parts.machine.hal), channels_(parts.channels) {
    // Under CC no plaintext may pass through shared buffers, so DMA must reach every page.
    if (hal_.read(reg::confidential) == 0) {
      staging_.emplace(parts);
    }
  }

  bool is_asynchronous(const CopyJob& job) const override {
    return job.residence == MemoryKind::pinned || (staging_ && job.direction == Direction::h2d);
  }

  Fence copy(const CopyJob& job) override {
    const Fence last =
        job.residence == MemoryKind::pageable && staging_ ? through_staging(job) : in_place(job);
    if (!is_asynchronous(job)) {
      channels_.wait(last);
    }
    return last;
  }

private:
  Fence in_place(const CopyJob& job) {
    constexpr Count commands_per_push = 8;
    Fence last = job.after;
    for (auto next = job.pieces.begin(); next != job.pieces.end();) {
      Push push = channels_.push_after(channels_.user_channel(job.direction), last);
      for (Count i = 0; i < commands_per_push && next != job.pieces.end(); ++i) {
        CopySegment whole = *next++;
        for (; next != job.pieces.end() && next->block == whole.block &&
               next->gpu == whole.gpu + whole.size;
             ++next) {
          whole.size += next->size;
        }
        push.add(command(job.direction, whole, whole.host()));
      }
      last = channels_.submit(std::move(push));
    }
    return last;
  }

  Fence through_staging(const CopyJob& job) {
    Fence last = job.after;
    for (const CopySegment& piece : job.pieces) {
      BufferRing::Buffer& buffer = staging_->take();
      const HostAddr staged = buffer.place_of(piece);
      Push push = channels_.push_after(channels_.user_channel(job.direction), last);
      push.add(command(job.direction, piece, staged));
      if (job.direction == Direction::h2d) {
        hal_.copy(staged, piece.host(), piece.size);
      } else {
        push.when_done([this, piece, staged] { hal_.copy(piece.host(), staged, piece.size); });
      }
      last = buffer.last_use = channels_.submit(std::move(push));
    }
    return last;
  }

  static cmd::Command command(Direction direction, const CopySegment& piece, HostAddr host) {
    const cmd::Copy operands{host, piece.gpu, piece.address, piece.size};
    return direction == Direction::h2d ? cmd::Command{cmd::CopyToGpu{operands}}
                                       : cmd::CopyToHost{operands};
  }

  Hal& hal_;
  Channels& channels_;
  std::optional<BufferRing> staging_;
};

const Registered direct_copier_registered = copier_seam.add<DirectCopier>(
    copier_seam.model("direct"),
    "DMA in clear: straight from pinned memory, and through buffers from pageable.");

} // namespace
} // namespace laegis::uvm

#include "firmware/uvm/copy/bounce_copier.h"

namespace laegis::uvm {
namespace {

/// Hands a copy's whole pages to the driver's transfer. Under the IV Bank a page's IV then belongs
/// to its host block, so helpers may seal it before anyone knows when it will go, or where.
class PagingCopier : public BounceCopier {
public:
  explicit PagingCopier(const Parts& parts)
      : BounceCopier(parts), lock_(parts.lock), transfer_(parts.transfer) {}

  /// The fault service shares its channels, so they must never wait for a kernel.
  bool is_asynchronous(const CopyJob& /*job*/) const override { return false; }

  Fence copy(const CopyJob& job) override {
    CopyJob ends{job.direction, job.residence, {}, job.after};
    std::vector<CopySegment> whole_pages;
    for (const CopySegment& piece : job.pieces) {
      const Bytes head =
          piece.address.offset_in(page_size) == 0_B ? 0_B : within_page(piece.address, piece.size);
      const Bytes middle = page_size * ((piece.size - head) / page_size);
      add_unless_empty(ends.pieces, piece.part(0_B, head));
      add_unless_empty(whole_pages, piece.part(head, middle));
      add_unless_empty(ends.pieces, piece.part(head + middle, piece.size - head - middle));
    }
    const Fence last = BounceCopier::copy(ends);
    send(job.direction, whole_pages);
    channels().wait(last);
    return last;
  }

private:
  static void add_unless_empty(std::vector<CopySegment>& pieces, const CopySegment& piece) {
    if (piece.size > 0_B) {
      pieces.push_back(piece);
    }
  }

  void send(Direction direction, const std::vector<CopySegment>& pieces) {
    lock_.lock();
    for (const CopySegment& piece : pieces) {
      VaBlock& block = *piece.block;
      machine().hal.synchronize();
      block.held = true;
      // For this push the block has a chunk: the one that would put these pages in their place.
      block.chunk = GpuAddr{piece.gpu.value - (piece.address - block.base).value};
      Push push{channels().channel_of(block.id)};
      if (direction == Direction::h2d) {
        transfer_.to_gpu(block, PageMask{piece.pages()}, push);
      } else {
        // As after an eviction, the block advances, so that its new bytes can be sealed ahead.
        transfer_.to_cpu(block, PageMask{piece.pages()}, Transfer::Cause::eviction, push);
      }
      block.chunk.reset();
      channels().submit(std::move(push));
      ++machine().context.progress;
    }
    channels().drain_copies();
    for (const CopySegment& piece : pieces) {
      transfer_.settle(*piece.block);
      piece.block->held = false;
      map_for_cpu(machine().hal, *piece.block);
    }
    lock_.unlock();
  }

  Lock& lock_;
  Transfer& transfer_;
};

const Registered paging_copier_registered = copier_seam.add<PagingCopier>(
    copier_seam.model("paging"),
    "Through driver.transfer, so that the IV Bank and its helpers serve copies too.");

} // namespace
} // namespace laegis::uvm

#include "models/tlm/sparse_memory.h"

#include "models/base/config/value.h"
#include "models/base/util/background_job.h"
#include "models/base/util/errors.h"
#include "models/tlm/sockets.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace laegis {

LazyBytes::LazyBytes(Bytes size) {
  void* mapped = mmap(nullptr, size.value, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) {
    throw InputError("this process may not reserve " + to_text(size) +
                     " of address space; raise `ulimit -v`, or lower cpu.memory.capacity and "
                     "hbm.capacity");
  }
  bytes_ = {static_cast<std::byte*>(mapped), size.value};
}

LazyBytes::~LazyBytes() { munmap(bytes_.data(), bytes_.size()); }

void LazyBytes::prefer_huge_pages(bool prefer) {
  madvise(bytes_.data(), bytes_.size(), prefer ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void LazyBytes::give_back(std::uint64_t first, Bytes size) {
  madvise(bytes_.data() + first, size.value, MADV_DONTNEED);
}

void LazyBytes::populate(std::uint64_t first, Bytes size) {
  madvise(bytes_.data() + first, size.value, MADV_POPULATE_WRITE);
}

SparseMemory::SparseMemory(Bytes size, bool dense)
    : size_(size), cells_(size), pages_(size), dense_(dense), huge_(dense),
      populating_(std::make_unique<BackgroundJob>()) {
  cells_.prefer_huge_pages(huge_);
}

SparseMemory::~SparseMemory() = default;

bool SparseMemory::serve(const Transaction& transaction) {
  if (!transaction.fits_in(size_)) {
    transaction.refuse("the address is past the end of the memory");
    return false;
  }
  const std::uint64_t address = transaction.address();
  const ByteSpan buffer = transaction.data();
  Content& content = transaction.attributes.content;
  if (transaction.payload.is_read()) {
    content = pages_.of(address).elided ? Content::elided : Content::bytes;
    if (content == Content::bytes) {
      std::memcpy(buffer.data(), data() + address, buffer.size());
    }
  } else if (transaction.is_write()) {
    if (content == Content::bytes) {
      std::memcpy(data() + address, buffer.data(), buffer.size());
    } else if (content == Content::zeros) {
      clear(address, transaction.size());
    }
    note_write(address, transaction.size(), content);
  }
  return true;
}

void SparseMemory::take_discards_of(Target& port) {
  port.on_discard([this](std::uint64_t address, Bytes size) {
    if (Bytes{address} < size_) {
      discard(address, std::min(size, size_ - Bytes{address}));
    }
  });
}

void SparseMemory::note_write_by_pages(std::uint64_t address, Bytes size, Content content) {
  for (Page& page : pages_.over(address, size)) {
    if (content == Content::bytes && !page.written) {
      page.written = true;
      count_first_write(address);
    }
    page.note(content);
    address += page_size.value;
  }
}

// In a huge page, one scattered page of ours would cost the host 2 MiB.
void SparseMemory::count_first_write(std::uint64_t address) {
  constexpr Count frames_on_trust = 16;
  ++pages_written_;
  const std::uint64_t frame = address - address % block_size.value;
  Page& first = pages_.of(frame);
  if (!first.frame_written) {
    first.frame_written = true;
    const bool huge =
        dense_ && ++frames_written_ <= frames_on_trust + 4 * pages_written_ / pages_per_block;
    if (std::exchange(huge_, huge) != huge) {
      cells_.prefer_huge_pages(huge);
    }
    if (huge && frames_written_ > frames_on_trust) {
      populate_after(frame);
    }
  }
}

// The host's kernel clears a fresh frame slowly. Where frames fill in order, another core has the
// next ones cleared.
void SparseMemory::populate_after(std::uint64_t frame) {
  constexpr Bytes ahead = block_size * 3;
  const std::uint64_t next = frame + block_size.value;
  if (Bytes{next} + ahead <= size_ && frame > 0 &&
      pages_.of(frame - block_size.value).frame_written && !pages_.of(next).frame_written &&
      !populating_->is_running() && BackgroundJob::has_spare_core()) {
    populating_->start([this, next, ahead] { cells_.populate(next, ahead); });
  }
}

// Only whole frames go back, so that the host's huge pages stay whole.
void SparseMemory::discard(std::uint64_t address, Bytes size) {
  // A small run gains nothing, and keeps the stale bytes that a real memory would.
  constexpr Bytes always_kept = 64_MiB;
  if (page_size * pages_written_ <= always_kept) {
    return;
  }
  for (Page& page : pages_.over(address, size)) {
    page.dead = true;
  }
  for (std::uint64_t frame = address - address % block_size.value;
       frame < address + size.value && Bytes{frame} + block_size <= size_;
       frame += block_size.value) {
    const std::span pages = pages_.over(frame, block_size);
    if (std::ranges::any_of(pages, [](Page page) { return page.written; }) &&
        std::ranges::all_of(pages, [](Page page) { return page.dead || !page.written; })) {
      cells_.give_back(frame, block_size);
      for (Page& page : pages) {
        page.written = page.frame_written = false;
      }
    }
  }
}

void SparseMemory::clear(std::uint64_t address, Bytes size) {
  if (std::ranges::any_of(pages_.over(address, size), [](Page page) { return page.written; })) {
    std::memset(data() + address, 0, size.value);
  }
}

} // namespace laegis

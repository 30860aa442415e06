#include "platform/cuda/host/host_view.h"

#include "firmware/runtime/untimed.h"
#include "platform/cuda/host/call_error.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace laegis::cuda {
namespace {

constexpr const char* cannot_share = "cannot share memory with the program";

/// The program's pages may be larger than the platform's.
const Bytes host_page{static_cast<Count>(sysconf(_SC_PAGESIZE))};

off_t offset_of(Pointer pointer) { return static_cast<off_t>(pointer - window::global); }

} // namespace

HostView::HostView(Runtime& runtime, const Allocations& allocations)
    : runtime_(runtime), allocations_(allocations),
      file_(or_throw(memfd_create("laegis-view", MFD_CLOEXEC), cannot_share)),
      buffer_(host_page.value) {
  or_throw(ftruncate(file_.get(), window::global_size), cannot_share);
}

bool HostView::grant(Pointer pointer, bool is_write, bool gpu_is_busy) {
  const Pointer first = pointer - pointer % host_page.value;
  auto found = granted_.find(first);
  if (found == granted_.end()) {
    const Allocation* allocation = allocations_.holding(first, 1_B);
    if (allocation == nullptr || allocation->space == Space::device) {
      throw CallError(Error::invalid_value, allocations_.describe(pointer));
    }
    const Bytes size = std::min(host_page, allocation->size - Bytes{first - allocation->first});
    found = granted_.emplace(first, Page{allocation->part(first, size), false, {}}).first;
    runtime_.read(found->second.cells, 0, ByteSpan{buffer_}.first(size.value));
    or_throw(pwrite(file_.get(), buffer_.data(), size.value, offset_of(first)), cannot_share);
    if (!is_write) {
      return false;
    }
  }
  Page& page = found->second;
  if (!std::exchange(page.is_written, true) && gpu_is_busy) {
    const ByteView before = contents(first, page.cells.bytes());
    page.twin.assign(before.begin(), before.end());
  }
  return true;
}

ByteView HostView::contents(Pointer first, Bytes size) {
  or_throw(pread(file_.get(), buffer_.data(), size.value, offset_of(first)), cannot_share);
  return ByteView{buffer_}.first(size.value);
}

void HostView::write_back() {
  for (const auto& [first, page] : granted_) {
    if (page.is_written) {
      write_changes(page, contents(first, page.cells.bytes()));
    }
  }
  // A few pages are kept for a loop that will touch them again, but a large array is not.
  constexpr std::size_t most_kept = 256;
  if (granted_.size() > most_kept) {
    or_throw(
        fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, window::global_size),
        cannot_share);
  }
  granted_.clear();
}

void HostView::write_changes(const Page& page, ByteView now) {
  if (page.twin.empty()) {
    runtime_.write(page.cells, 0, now);
    return;
  }
  std::byte probe{};
  // Only what changed is written. Reading the page has paid for it, as a cache holds the stores.
  runtime_.read(page.cells, 0, std::span{&probe, 1}); // any fault takes its time
  const Untimed cached{runtime_};
  for (std::size_t first = 0, end = 0; first < now.size(); first = end + 1) {
    for (end = first; end < now.size() && now[end] != page.twin[end];) {
      ++end;
    }
    if (end > first) {
      runtime_.write(page.cells, first, now.subspan(first, end - first));
    }
  }
}

} // namespace laegis::cuda

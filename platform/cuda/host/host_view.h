#pragma once

#include "firmware/runtime/runtime.h"
#include "platform/cuda/host/descriptor.h"
#include "platform/cuda/simt/allocations.h"

namespace laegis::cuda {

/// The plaintext of the managed and pinned pages that host code has touched since its last call.
/// They stand for the CPU's caches: the platform's memory is read once, and written back.
class HostView {
public:
  HostView(Runtime& runtime, const Allocations& allocations);

  int descriptor() const { return file_.get(); }
  /// Returns whether the page may be written. To touch one that may be read is to write it.
  bool grant(Pointer pointer, bool is_write, bool gpu_is_busy);
  void write_back();

private:
  struct Page {
    Array<std::byte> cells;
    bool is_written;
    std::vector<std::byte> twin; // as it was, if the GPU may write its other bytes meanwhile
  };

  /// Until the next call.
  ByteView contents(Pointer first, Bytes size);
  void write_changes(const Page& page, ByteView now);

  Runtime& runtime_;
  const Allocations& allocations_;
  Descriptor file_;
  std::vector<std::byte> buffer_;
  std::map<Pointer, Page> granted_;
};

} // namespace laegis::cuda

#pragma once

#include "firmware/uvm/core/prefetcher.h"
#include "firmware/uvm/core/va_block.h"

namespace laegis::uvm {

struct Placement {
  PageMask pages;     // to be resident on the faulting processor
  PageMask exclusive; // those of them that are to be nowhere else
};

/// What a processor's faults on one block bring about, by the prefetcher and the user's advice.
inline Placement place_faults(const Prefetcher& prefetcher, const VaBlock& block,
                              Processor processor, const PageMask& faulted,
                              const PageMask& written) {
  const PageMask& resident = block.resident_on(processor);
  PageMask arriving = faulted - resident;
  if (block.preferred == processor && (block.on_cpu | block.on_gpu).none()) {
    arriving = block.all();
  } else if (arriving.any()) {
    arriving |= prefetcher.choose(block.pages, resident, arriving) & block.all();
  }
  return {arriving | written, (arriving - block.read_mostly) | written};
}

} // namespace laegis::uvm

#include "firmware/transfer/transfer.h"

namespace laegis::uvm {
namespace {

class PlainTransfer : public Transfer {
public:
  explicit PlainTransfer(const Parts& /*parts*/) {}

  void to_gpu(VaBlock& block, const PageMask& pages, Push& push) override {
    for (const PageRun run : pages.runs()) {
      push.add(cmd::CopyToGpu{page_copy(block, run, block.frames->page(run.first))});
    }
  }

  void to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) override {
    for (const PageRun run : pages.runs()) {
      push.add(cmd::CopyToHost{page_copy(block, run, block.frames->page(run.first))});
    }
  }
};

const Registered registered = transfer_seam.add<PlainTransfer>(
    transfer_seam.model("plain"), "DMA straight to and from the application's pages, in clear.");

} // namespace
} // namespace laegis::uvm

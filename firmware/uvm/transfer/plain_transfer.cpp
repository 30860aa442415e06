#include "firmware/uvm/transfer/plain_transfer.h"

namespace laegis::uvm {
namespace {

const Registered plain_transfer_registered = transfer_seam.add<PlainTransfer>(
    transfer_seam.model("plain"), "DMA straight to and from the application's pages, in clear.");

} // namespace

void PlainTransfer::to_gpu(VaBlock& block, const PageMask& pages, Push& push) {
  for (const PageRun run : pages.runs()) {
    push.add(cmd::CopyToGpu{page_copy(block, run, block.frames->page(run.first))});
  }
}

void PlainTransfer::to_cpu(VaBlock& block, const PageMask& pages, Cause /*cause*/, Push& push) {
  for (const PageRun run : pages.runs()) {
    push.add(cmd::CopyToHost{page_copy(block, run, block.frames->page(run.first))});
  }
}

} // namespace laegis::uvm

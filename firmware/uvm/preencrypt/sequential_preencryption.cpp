#include "firmware/uvm/preencrypt/fault_buffer_preencryption.h"

namespace laegis::uvm {
namespace {

class SequentialPreencryption : public FaultBufferPreencryption {
public:
  using FaultBufferPreencryption::FaultBufferPreencryption;

  std::optional<Forecast> next(Stager& stager) override {
    if (std::optional<Forecast> expected = FaultBufferPreencryption::next(stager)) {
      return expected;
    }
    for (const VirtAddr from : {cursor_, VirtAddr{}}) {
      if (const std::optional<VirtAddr> block = stager.next_block(from)) {
        cursor_ = *block;
        return Forecast{cursor_, stager.candidates(cursor_)};
      }
    }
    return std::nullopt;
  }

private:
  VirtAddr cursor_;
};

const Registered sequential_preencryption_registered = preencrypt_seam.add<SequentialPreencryption>(
    preencrypt_seam.model("fault-buffer-sequential"),
    "As fault-buffer, and then all other pages on the CPU, in the order of their addresses.");

} // namespace
} // namespace laegis::uvm

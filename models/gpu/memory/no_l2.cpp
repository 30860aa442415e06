#include "models/gpu/memory/l2.h"

namespace laegis {
namespace {

class NoL2 : public Memory {
public:
  NoL2(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : Memory(name, context), hbm_(hbm) {}

  TargetPort& port() override { return hbm_.port(); }
  Bytes size() const override { return hbm_.size(); }

private:
  Memory& hbm_;
};

const Registered no_l2_registered = l2_seam.add<NoL2>(
    l2_seam.model("none"), "Only the latency `gpu.sm.memory_latency`: every access goes to HBM.");

} // namespace
} // namespace laegis

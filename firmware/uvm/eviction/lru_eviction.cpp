#include "firmware/uvm/eviction/fifo_eviction.h"

namespace laegis::uvm {
namespace {

class LruEviction : public FifoEviction {
public:
  using FifoEviction::FifoEviction;

  void migrated(VaBlock& block) override {
    released(block);
    FifoEviction::migrated(block);
  }
};

const Registered lru_eviction_registered = eviction_seam.add<LruEviction>(
    eviction_seam.model("lru"), "The block that was least recently migrated to.");

} // namespace
} // namespace laegis::uvm

#include "models/cpu/memory/cache.h"

namespace laegis {
namespace {

class NoCache : public Cache {
public:
  NoCache(const sc_core::sc_module_name& name, Context& context, MemoryEncryption& below)
      : Cache(name, context), below_(below.in) {}

  TargetPort& port() override { return below_; }

private:
  TargetPort& below_;
};

const Registered no_cache_registered = cache_seam.add<NoCache>(
    cache_seam.model("none"), "Every access goes to memory, as nearly all of paging's would.");

} // namespace
} // namespace laegis

// Wraps every model that there is, as "wrapped-NAME", and changes nothing.
#include "firmware/uvm/wrappers.h"

#include "firmware/runtime/wrappers.h"
#include "models/cpu/cipher/cipher.h"
#include "models/cpu/memory/cache.h"
#include "models/cpu/memory/dma_policy.h"
#include "models/gpu/command/extension.h"
#include "models/gpu/copy/copy_engine.h"
#include "models/gpu/copy/iv_store.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/memory/l2.h"
#include "models/gpu/mmu/fault_buffer.h"
#include "models/gpu/mmu/gmmu.h"
#include "models/gpu/sm/sm_array.h"
#include "models/hbm/hbm.h"
#include "models/nvlink/peer_link.h"
#include "models/pcie/link.h"
#include "models/tlm/host_memory.h"

namespace laegis {
namespace {

/// Counts the calls at one of a model's ports. A memory's is left alone, for its DMI's sake.
struct Counting {
  template <class Part>
  Counting(Part& part, Context& context) {
    const auto count = [&calls = context.stats.counter("wrappers.calls")](auto& message, Time at,
                                                                          const auto& next) {
      ++calls;
      return next(message, at);
    };
    if constexpr (requires { part.orders; }) {
      part.orders.intercept(count);
    } else if constexpr (requires { part.jobs; }) {
      part.jobs.intercept(count);
    } else if constexpr (requires { part.faults; }) {
      part.faults.intercept(count);
    } else if constexpr (requires { part.from_device; }) {
      part.from_device.intercept(count);
    } else if constexpr (requires { part.in; }) {
      part.in.intercept(count);
    }
  }
};

/// Each of its accesses takes a microsecond more.
struct Slower {
  Slower(Memory& memory, Context& /*context*/) {
    as_target(memory.port()).intercept([](const Transaction& each, Time at, const auto& next) {
      return next(each, at) + (each.debug ? 0us : 1us);
    });
  }
};

std::deque<std::string> names;

template <class Interface, class... Args>
void wrap_each(const Seam<Interface, Args...>& seam) {
  using Change =
      std::conditional_t<std::derived_from<Interface, Component>, Counting, Wrapper<Interface>>;
  for (const Variant* variant : Registry::instance().variants_of(seam.model("").seam)) {
    const std::string_view base = variant->model.name;
    seam.template wrap<Change>(seam.model(names.emplace_back("wrapped-" + std::string{base}), base),
                               "The same.");
  }
}

const Registered all_wrapped =
    [](const auto&... seams) {
      (wrap_each(seams), ...);
      return Registered{};
    }(driver_seam, workload_seam, allocator_seam, uvm::batching_seam, uvm::ordering_seam,
      uvm::replay_seam, uvm::pushes_seam, uvm::placement_seam, uvm::thrashing_seam,
      uvm::prefetcher_seam, uvm::eviction_seam, uvm::preencrypt_seam, uvm::idle_time_seam,
      uvm::transfer_seam, uvm::copier_seam, cipher_seam, cache_seam, dma_policy_seam,
      memory_encryption_seam, host_memory_seam, link_seam, hbm_seam, l2_seam, hbm_encryption_seam,
      sm_seam, gmmu_seam, fault_buffer_seam, copy_engine_seam, iv_store_seam, gpu_extension_seam,
      peer_link_seam);

const Registered slower =
    hbm_seam.wrap<Slower>(hbm_seam.model("slower", "wrapped-hbm2"), "Slower.");

} // namespace
} // namespace laegis

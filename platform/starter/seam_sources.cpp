#include "platform/starter/seam_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace laegis::starter {
namespace {

struct FirmwareSeam {
  const char* key;
  const char* header; // of its Wrapper
  const char* seam;
  const char* interface;
  const char* signature;
  const char* call;
};

struct HardwareSeam {
  const char* key;
  const char* header;
  const char* seam;
  const char* interface;
  const char* port; // of `part`
  const char* message;
};

constexpr auto runtime = "firmware/runtime/wrappers.h";
constexpr auto driver = "firmware/uvm/wrappers.h";

constexpr auto firmware_seams = std::to_array<FirmwareSeam>(
    {{"cpu.dma_policy", "models/cpu/memory/dma_policy.h", "dma_policy_seam", "DmaPolicy",
      "bool admits(const Transaction& transaction) const", "admits(transaction)"},
     {"driver", runtime, "driver_seam", "Driver", "void launch(Count kernel)", "launch(kernel)"},
     {"driver.batching", driver, "uvm::batching_seam", "uvm::Batching",
      "std::vector<FaultEntry> take(Count most)", "take(most)"},
     {"driver.eviction", driver, "uvm::eviction_seam", "uvm::Eviction", "uvm::VaBlock* victim()",
      "victim()"},
     {"driver.idle_time", driver, "uvm::idle_time_seam", "uvm::IdleTime",
      "bool lets_helpers_seal() const", "lets_helpers_seal()"},
     {"driver.ordering", driver, "uvm::ordering_seam", "uvm::FaultOrdering",
      "void order(std::vector<uvm::BlockFaults>& batch)", "order(batch)"},
     {"driver.placement", driver, "uvm::placement_seam", "uvm::Placement",
      "PageMask remote(const uvm::BlockFaults& faults, const PageMask& arriving)",
      "remote(faults, arriving)"},
     {"driver.preencrypt", driver, "uvm::preencrypt_seam", "uvm::Preencryption",
      "std::optional<uvm::Forecast> next(uvm::Stager& stager)", "next(stager)"},
     {"driver.prefetcher", driver, "uvm::prefetcher_seam", "uvm::Prefetcher",
      "std::vector<uvm::AddressRange> on_fault(const Fault& fault)", "on_fault(fault)"},
     {"driver.pushes", driver, "uvm::pushes_seam", "uvm::PushForming",
      "std::vector<PageMask> split(const uvm::VaBlock& block, const PageMask& pages)",
      "split(block, pages)"},
     {"driver.replay", driver, "uvm::replay_seam", "uvm::ReplayPolicy",
      "Action after_batch(const Batch& batch)", "after_batch(batch)"},
     {"driver.thrashing", driver, "uvm::thrashing_seam", "uvm::ThrashingControl",
      "Verdict on_fault(const uvm::VaBlock& block, Processor side, const PageMask& pages, Time "
      "now)",
      "on_fault(block, side, pages, now)"},
     {"driver.transfer", driver, "uvm::transfer_seam", "uvm::Transfer",
      "void to_gpu(uvm::VaBlock& block, const PageMask& pages, uvm::Push& push)",
      "to_gpu(block, pages, push)"},
     {"runtime.allocator", runtime, "allocator_seam", "Allocator",
      "Layout lay_out(Bytes element, const ArrayUsage& usage) const", "lay_out(element, usage)"},
     {"runtime.copy", driver, "uvm::copier_seam", "uvm::Copier",
      "uvm::Fence copy(const uvm::CopyJob& job)", "copy(job)"}});

constexpr auto of_memory = "as_target(part.port())";
constexpr auto transaction = "const Transaction";

constexpr auto hardware_seams = std::to_array<HardwareSeam>(
    {{"cpu.cache", "models/cpu/memory/cache.h", "cache_seam", "Cache", of_memory, transaction},
     {"cpu.cipher", "models/cpu/cipher/cipher.h", "cipher_seam", "Cipher", "part.jobs",
      "CipherJob"},
     {"cpu.memory", "models/tlm/host_memory.h", "host_memory_seam", "Memory", of_memory,
      transaction},
     {"cpu.memory_encryption", "models/cpu/encryption/memory_encryption.h",
      "memory_encryption_seam", "MemoryEncryption", "part.in", transaction},
     {"gpu.copy_engine", "models/gpu/copy/copy_engine.h", "copy_engine_seam", "CopyEngine",
      "part.orders", "CommandRequest"},
     {"gpu.extension", "models/gpu/command/extension.h", "gpu_extension_seam", "GpuExtension",
      "part.orders", "CustomRequest"},
     {"gpu.fault_buffer", "models/gpu/mmu/fault_buffer.h", "fault_buffer_seam", "FaultBuffer",
      "part.faults", "FaultEntry"},
     {"gpu.gmmu", "models/gpu/mmu/gmmu.h", "gmmu_seam", "Gmmu", "part.translations", "Translation"},
     {"gpu.iv_store", "models/gpu/copy/iv_store.h", "iv_store_seam", "IvStore", "part.requests",
      "IvRequest"},
     {"gpu.l2", "models/gpu/memory/l2.h", "l2_seam", "Memory", of_memory, transaction},
     {"gpu.memory_encryption", "models/gpu/encryption/hbm_encryption.h", "hbm_encryption_seam",
      "HbmEncryption", "part.accesses", "MemoryAccess"},
     {"gpu.sm", "models/gpu/sm/sm_array.h", "sm_seam", "SmArray", "part.orders", "CommandRequest"},
     {"hbm", "models/hbm/hbm.h", "hbm_seam", "Memory", of_memory, transaction},
     {"pcie", "models/pcie/link.h", "link_seam", "Link", "part.from_device", transaction},
     {"peer", "models/nvlink/peer_link.h", "peer_link_seam", "PeerLink", "part.from_gpu.front()",
      transaction}});

constexpr auto firmware_source = R"(#include "{header}"

namespace {{

using namespace laegis;

// It has the parameters of '{base}', with the preset's values for them.
const Model mine = {seam}.model("mine", "{base}");

/// Override any call of {interface}. The others go to '{base}'.
class Mine : public Wrapper<{interface}> {{
public:
  using Wrapper::Wrapper;

  {signature} override {{
    return base().{call};
  }}
}};

const Registered registered = {seam}.wrap<Mine>(mine, "'{base}', with my change.");

}} // namespace
)";

constexpr auto hardware_source = R"(#include "{header}"

namespace {{

using namespace laegis;

// It has the parameters of '{base}', with the preset's values for them.
const Model mine = {seam}.model("mine", "{base}");
const Param<Time> delay{{mine, "{key}.my_delay", "0ns", {{"0ns", "1ms"}}, "What each call takes more."}};

/// Sees each call at one of the model's ports first. A call returns when it is done.
struct Mine {{
  Mine({interface}& part, Context& context) {{
    Count& calls = context.stats.counter("{key}.my_calls");
    {port}.intercept(
        [&calls, extra = context.config[delay]]({message}& call, Time at, const auto& stock) {{
{debug}          ++calls;
          return stock(call, at + extra);
        }});
  }}
}};

const Registered registered = {seam}.wrap<Mine>(mine, "'{base}', with my change.");

}} // namespace
)";

constexpr auto passing_debug = R"(          if (call.debug) {
            return stock(call, at); // it must take no time and move no counter
          }
)";

} // namespace

std::vector<std::string> seam_keys() {
  std::vector<std::string> keys;
  std::ranges::transform(firmware_seams, std::back_inserter(keys), &FirmwareSeam::key);
  std::ranges::transform(hardware_seams, std::back_inserter(keys), &HardwareSeam::key);
  std::ranges::sort(keys);
  return keys;
}

std::string seam_source(const std::string& seam, const std::string& base) {
  using fmt::arg;
  if (const auto* found = std::ranges::find(firmware_seams, seam, &FirmwareSeam::key);
      found != firmware_seams.end()) {
    return fmt::format(fmt::runtime(firmware_source), arg("header", found->header),
                       arg("base", base), arg("seam", found->seam),
                       arg("interface", found->interface), arg("signature", found->signature),
                       arg("call", found->call));
  }
  const HardwareSeam& found = *std::ranges::find(hardware_seams, seam, &HardwareSeam::key);
  return fmt::format(
      fmt::runtime(hardware_source), arg("header", found.header), arg("base", base),
      arg("key", seam), arg("seam", found.seam), arg("interface", found.interface),
      arg("port", found.port), arg("message", found.message),
      arg("debug", std::string_view{found.message} == transaction ? passing_debug : ""));
}

} // namespace laegis::starter

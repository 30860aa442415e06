#include "models/base/crypto/xts.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/encryption/lite/cipher_cost.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {
namespace {

/// LITE. Chunks that SET_TWEAK names hold ciphertext of the CPU's domain. The other units move it
/// as it is, and kernels decipher what they load and encipher what they store.
class SoftwareXts : public HbmEncryption {
public:
  SoftwareXts(const sc_core::sc_module_name& name, Context& context, Memory& hbm)
      : HbmEncryption(name, context, hbm),
        port_("port", std::bind_front(&SoftwareXts::transport, this)),
        xts_(context.memory_key(td_key_id), line_size), cost_(context.config),
        tweaks_(hbm.size() / block_size, cmd::in_clear), cleared_(hbm.size()),
        aes_calls_(context.stats.counter("gpu.memory_encryption.aes_blocks")) {}

  TargetPort& port() override { return port_; }
  Protection protection() const override { return Protection::enciphered; }

private:
  using Operation = void (Xts::*)(std::uint64_t, ByteView, ByteSpan) const;

  Time execute_command(const CommandRequest& request, Time at) override {
    const auto& command = std::get<cmd::SetTweak>(request.command);
    const Count chunk = Bytes{command.gpu.value} / block_size;
    if (command.gpu.offset_in(block_size) != 0_B || chunk >= tweaks_.size()) {
      device_error(name(), "SET_TWEAK takes the start of a 2 MiB chunk", command.gpu.value);
    }
    tweaks_[chunk] = command.tweak;
    std::ranges::fill(cleared_.over(command.gpu.value, block_size), false);
    return at;
  }

  Time transport(const Transaction& transaction, Time at) {
    if (transaction.debug || !is_enciphered(transaction.address())) {
      return memory.forward(transaction, at);
    }
    const Content content = transaction.attributes.content;
    const Extent extent{transaction.address(), transaction.size(), nullptr};
    const bool replaces =
        transaction.is_write() && (content == Content::elided || transaction.size() == page_size);
    // Most cleared pages of timing mode never hold bytes, so zeros are enciphered only on demand.
    if (replaces) {
      std::ranges::fill(cleared_.over(extent.address, extent.size), content == Content::zeros);
    } else {
      encipher_cleared_pages(extent);
    }
    transaction.attributes.ciphertext = true;
    return memory.forward(transaction, at);
  }

  Time serve(MemoryAccess& request, Time at) override {
    const Access& access = request.access;
    if (const GpuAddr first{request.extents.front().address}; !is_enciphered(first.value)) {
      context().probes.clear_in_hbm({at, first});
      return memory.transfer(request.extents, access.type, access.combine, at);
    }
    blocks_.cover(request);
    aes_calls_ += cost_.charge(request, blocks_);
    for (const Extent& extent : blocks_.all()) {
      if (extent.data != nullptr) {
        encipher_cleared_pages(extent);
      } else if (access.type != AccessType::read) {
        std::ranges::fill(cleared_.over(extent.address, extent.size), false);
      }
    }

    Time done = load(access.type == AccessType::write ? blocks_.partial() : blocks_.all(), at);
    if (access.buffer != nullptr) {
      blocks_.exchange(request);
    }
    if (access.type != AccessType::read) {
      apply(&Xts::encrypt);
      done = memory.transfer(blocks_.all(), AccessType::write, nullptr, done + cost_.latency());
    }
    return cost_.waits_for_idle_lanes(access) ? done + (done - at) : done;
  }

  Time load(std::span<const Extent> extents, Time at) {
    if (extents.empty()) {
      return at;
    }
    const Time arrived = memory.transfer(extents, AccessType::read, nullptr, at);
    apply(&Xts::decrypt);
    return arrived + cost_.latency();
  }

  /// XTS treats each block by itself, so the rest of a line may hold anything.
  void apply(Operation operation) const {
    for (const Extent& lines : blocks_.lines()) {
      const ByteSpan bytes{lines.data, lines.size.value};
      (xts_.*operation)(tweak_of(lines.address), bytes, bytes);
    }
  }

  /// ZERO has paid for these writes already.
  void encipher_cleared_pages(const Extent& extent) {
    const GpuAddr end = GpuAddr{extent.address} + extent.size;
    for (GpuAddr page = GpuAddr{extent.address}.align_down(page_size); page < end;
         page += page_size) {
      if (std::exchange(cleared_.of(page.value), false)) {
        PageBuffer ciphertext;
        xts_.encrypt(tweak_of(page.value), zero_page, ciphertext);
        memory.write_untimed(page.value, ciphertext);
      }
    }
  }

  bool is_enciphered(std::uint64_t address) const {
    const Count chunk = Bytes{address} / block_size;
    return chunk < tweaks_.size() && tweaks_[chunk] != cmd::in_clear;
  }

  std::uint64_t tweak_of(std::uint64_t address) const {
    return tweaks_[Bytes{address} / block_size] + address % block_size.value;
  }

  Target port_;
  Xts xts_;
  CipherCost cost_;
  CipherBlocks blocks_{xts_block, line_size};
  std::vector<std::uint64_t> tweaks_; // of each chunk's first line
  PageStates<bool> cleared_;
  Count& aes_calls_;
};

const Registered software_xts_registered = hbm_encryption_seam.add<SoftwareXts>(
    lite_model, "LITE: kernels run AES-XTS in software, under the CPU's key and tweaks.");

} // namespace
} // namespace laegis

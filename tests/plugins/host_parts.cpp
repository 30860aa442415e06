// A second implementation of each seam between the cores and the GPU, from its header alone.
#include "models/cpu/cipher/cipher.h"
#include "models/cpu/encryption/memory_encryption.h"
#include "models/cpu/memory/dma_policy.h"
#include "models/pcie/link.h"

#include <unistd.h>

namespace laegis {
namespace {

/// Takes 5 us for each page, however the pages are handed over.
class FlatRateCipher : public Cipher {
public:
  FlatRateCipher(const sc_core::sc_module_name& name, Context& context)
      : Cipher(name, context), uses_(context.stats.counter("cpu.cipher.second_uses")) {}

private:
  Time cost(const Work& work, Time /*at*/) override {
    ++uses_;
    return times(5us, divide_up(work.bytes, page_size));
  }

  Count& uses_;
};

/// AES in counter mode, with the address as the counter.
class CounterModeMemory : public MemoryEncryption {
public:
  CounterModeMemory(const sc_core::sc_module_name& name, Context& context, Bytes /*memory_size*/)
      : MemoryEncryption(name, context), aes_(context.secret("counter-mode memory")),
        uses_(context.stats.counter("cpu.memory_encryption.second_uses")) {}

private:
  Time transport(const Transaction& transaction, Time at) override {
    Content& content = transaction.attributes.content;
    if (transaction.attributes.key_id == 0) {
      return memory.forward(transaction, at);
    }
    uses_ += transaction.debug ? 0 : 1;
    at += transaction.debug ? 0ns : 10ns;
    if (!transaction.is_write() || content == Content::elided) {
      const Time done = memory.forward(transaction, at);
      if (content != Content::elided) {
        add_pad(HostAddr{transaction.address()}, transaction.data());
      }
      return done;
    }
    std::vector ciphertext(transaction.data().begin(), transaction.data().end());
    add_pad(HostAddr{transaction.address()}, ciphertext);
    content = Content::bytes;
    return memory.access_for(transaction, tlm::TLM_WRITE_COMMAND, transaction.address(), ciphertext,
                             at);
  }

  void add_pad(HostAddr address, ByteSpan bytes) {
    while (!bytes.empty()) {
      const std::size_t offset = address.offset_in(page_size).value;
      const std::size_t size = std::min(bytes.size(), page_.size() - offset);
      const HostAddr page = address.align_down(page_size);
      Nonce nonce{};
      std::memcpy(nonce.data(), &page, sizeof page);
      std::memcpy(&page_[offset], bytes.data(), size);
      aes_.encrypt(nonce, {}, page_, page_);
      std::memcpy(bytes.data(), &page_[offset], size);
      address += Bytes{size};
      bytes = bytes.subspan(size);
    }
  }

  Gcm aes_;
  Count& uses_;
  PageBuffer page_{};
};

class WholePagesOnly : public DmaPolicy {
public:
  explicit WholePagesOnly(const Config& /*config*/) {}

  bool admits(const Transaction& transaction) const override {
    return transaction.size() == page_size && Bytes{transaction.address()} % page_size == 0_B;
  }
};

const Model second_link = link_seam.model("second");
const Choice link_flaw{second_link,
                       "pcie.flaw",
                       {"none", "adds-an-offset", "reuses-payload", "reuses-payload-quietly",
                        "depends-on-host", "skips-elided", "counts-delay-twice"},
                       "The mistake."};

/// One latency, and no limit to the bandwidth.
class DelayLine : public Link {
public:
  DelayLine(const sc_core::sc_module_name& name, Context& context)
      : Link(name, context), flaw_(context.config[link_flaw]),
        uses_(context.stats.counter("pcie.second_uses")) {}

private:
  Time downstream(const Transaction& transaction, Time at) override {
    return carry(transaction, at, to_device);
  }

  Time upstream(const Transaction& transaction, Time at) override {
    transaction.attributes.requester = Requester::device;
    if (flaw_ == "adds-an-offset") {
      transaction.payload.set_address(transaction.address() + (1ULL << 50));
    }
    return carry(transaction, at, to_host);
  }

  Time carry(const Transaction& transaction, Time at, Initiator& far_end) {
    if (transaction.debug) {
      return far_end.forward(transaction, at);
    }
    ++uses_;
    if (flaw_.starts_with("reuses-payload")) {
      send_as_it_is(transaction.payload, far_end);
    }
    const Time latency = latency_of(transaction, at);
    return far_end.forward(transaction, at + latency) + (transaction.is_write() ? 0ns : latency);
  }

  Time latency_of(const Transaction& transaction, Time at) const {
    if (flaw_ == "depends-on-host") {
      return 500ns + 1ns * (getpid() % 500);
    }
    if (flaw_ == "counts-delay-twice" && transaction.size() == 8_B) {
      return 500ns + (at - global_time()) * 4;
    }
    return flaw_ == "skips-elided" && transaction.attributes.content == Content::elided ? 0ns
                                                                                        : 500ns;
  }

  void send_as_it_is(Payload& payload, Initiator& far_end) const {
    try {
      sc_core::sc_time delay;
      far_end->b_transport(payload, delay);
    } catch (const std::runtime_error&) {
      if (!flaw_.ends_with("quietly")) {
        throw;
      }
    }
  }

  std::string flaw_;
  Count& uses_;
};

[[maybe_unused]] const std::array registered{
    cipher_seam.add<FlatRateCipher>(cipher_seam.model("second"), "A flat rate."),
    memory_encryption_seam.add<CounterModeMemory>(memory_encryption_seam.model("second"),
                                                  "Counter mode."),
    dma_policy_seam.add<WholePagesOnly>(dma_policy_seam.model("second"), "Whole pages only."),
    link_seam.add<DelayLine>(second_link, "A delay line.")};

} // namespace
} // namespace laegis

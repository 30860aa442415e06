#pragma once

#include "models/base/crypto/xts.h"
#include "models/cpu/encryption/memory_encryption.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {

/// Declares `cpu.memory_encryption.latency` for a model.
struct XtsLatency : Param<Cycles> {
  explicit XtsLatency(Model owner);
};

/// AES-XTS-128 on each line of a private page. A model says what the tweak is.
class XtsMemory : public MemoryEncryption {
public:
  XtsMemory(const sc_core::sc_module_name& name, Context& context, Bytes memory_size,
            const XtsLatency& latency);

  bool has_key_for_each_id() const override { return true; }

private:
  /// Within a page, tweaks rise as addresses do.
  virtual std::uint64_t tweak_of(HostAddr line) const = 0;

  Time transport(const Transaction& transaction, Time at) override;
  Time pass_page(const Transaction& transaction, Time at);
  Time read(const Transaction& cause, HostAddr address, ByteSpan into, Time at);
  Time write(const Transaction& cause, HostAddr address, ByteSpan from, Time at);
  /// An access that passes the cipher by must find real ciphertext.
  void encipher_cleared_pages(const Transaction& cause);
  void encipher_zeros(const Xts& cipher, HostAddr page);
  const Xts& cipher_of(std::uint16_t key_id);

  Time latency_;
  PageStates<bool> cleared_;
  PageBuffer zeros_{};
  FlatMap<std::unique_ptr<Xts>> ciphers_;
};

} // namespace laegis

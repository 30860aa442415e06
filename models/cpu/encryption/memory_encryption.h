#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// The TD's request that fresh private pages be enciphered under a virtual address.
struct TweakRequest {
  HostAddr first;
  Count pages;
  VirtAddr address;
  bool granted = false; // answer
};
using Retweak = TweakRequest; // its name in 0.1

/// A cache drops a private line that it has not changed. Nothing needs to be written.
struct CleanEviction {
  HostAddr address;
  std::uint16_t key_id;
  Content content;
  ByteView plaintext;
};

/// Sits in front of host memory. A transaction's KeyID says which key it wants; 0 is none.
class MemoryEncryption : public Component {
public:
  MemoryEncryption(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context),
        in("in", [this](const Transaction& each, Time at) { return transport(each, at); }),
        retweaks("retweaks",
                 [this](TweakRequest& request, Time at) {
                   request.granted = retweak(request);
                   return at;
                 }),
        clean_evictions("clean_evictions", std::bind_front(&MemoryEncryption::evicted, this)) {}

  /// What it keeps for its metadata, in whole pages at the top of the memory.
  virtual Bytes reserved() const { return {}; }
  /// Whether each KeyID has a key of its own, as tenants need.
  virtual bool has_key_for_each_id() const { return false; }

  Target in;
  Callee<TweakRequest> retweaks;
  Callee<CleanEviction> clean_evictions;
  Initiator memory{"memory"};

private:
  /// Leave elided data alone, and mark zeros as `Content::bytes` once they are enciphered.
  virtual Time transport(const Transaction& transaction, Time at) = 0;
  virtual bool retweak(const TweakRequest& /*request*/) { return false; }
  virtual Time evicted(const CleanEviction& /*line*/, Time at) { return at; }
};

inline const Seam<MemoryEncryption, const char*, Context&, Bytes> memory_encryption_seam{
    every_model, "cpu.memory_encryption", "tme-mk", "What enciphers the host's private pages."};

} // namespace laegis

#pragma once

#include "models/nvlink/nvlink.h"
#include "models/sim/aes_unit.h"

namespace laegis {

/// Under CC, each access is one AES-GCM message, under the key of its ordered pair of GPUs. Its
/// count is its nonce, and its address its AAD. The switch has no key.
class EncryptedNvLink : public NvLink {
public:
  EncryptedNvLink(const sc_core::sc_module_name& name, Context& context, unsigned gpus);

  peer::Protection protection() const override {
    return is_on_ ? peer::Protection::sealed : peer::Protection::plaintext;
  }

private:
  /// What one end of an ordered pair has sent, or has accepted.
  struct Stream {
    Count messages = 0; // it runs on through rotations, so that no key's last can be dropped unseen
    Count use = 0;
  };

  /// Names the key. It must differ for the two directions, whose counts are equal at times.
  virtual unsigned pair_of(unsigned sender, unsigned receiver) const {
    return sender * peer::most_gpus + receiver;
  }
  Time deliver(const Message& message, Time at) override;
  std::pair<SessionKey&, Nonce> next_of(Stream& stream, const Message& message);

  bool is_on_;
  AesUnit aes_;
  Keyring keys_;
  Count key_limit_;
  Bytes tag_overhead_;
  Time cipher_latency_;
  std::array<std::array<Stream, peer::most_gpus>, peer::most_gpus> sent_{};
  decltype(sent_) accepted_{};
  std::vector<std::byte> wire_;
};

} // namespace laegis

#pragma once

#include "firmware/uvm/core/uvm.h"

namespace laegis::uvm {

/// Seals and opens pushes, semaphores and fault entries, if the GPU is in CC mode. Each stream
/// of them is numbered from 1, and a message's number gives its nonce.
class ControlCipher {
public:
  explicit ControlCipher(Machine machine);

  bool confidential() const { return confidential_; }
  void waive_cost() { cost_mode_ = CipherCostMode::free; }

  Tag seal(KeyId key, Count number, ByteView aad, ByteSpan bytes);
  void open(KeyId key, Count number, ByteView aad, ByteSpan bytes, const Tag& tag);

private:
  Nonce nonce(KeyId key, Count number);

  Machine machine_;
  bool confidential_;
  CipherCostMode cost_mode_;
  FlatMap<std::optional<Nonce>> masks_; // by key and generation
};

} // namespace laegis::uvm

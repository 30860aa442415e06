#pragma once

#include "models/base/config/config.h"
#include "models/gpu/encryption/cipher_blocks.h"

namespace laegis {

inline constexpr Model lite_model{"gpu.memory_encryption", "lite"};
inline constexpr Bytes xts_block = 16_B;

/// What XTS in software costs an SM. No instruction is simulated: the shuffles that gather four
/// threads' words into a cipher block are counted, and their two optimisations are switches.
class CipherCost {
public:
  explicit CipherCost(const Config& config);

  /// From a block's ciphertext to its plaintext, or back.
  Time latency() const { return latency_; }
  /// Fills in the answers, and returns the AES calls that the access makes.
  Count charge(MemoryAccess& request, const CipherBlocks& blocks) const;
  /// Whether a shuffle waits for lanes that take no part in the access.
  bool waits_for_idle_lanes(const Access& access) const;

private:
  Time latency_;
  Count aes_operations_;
  bool masked_;
  bool delayed_;
};

} // namespace laegis

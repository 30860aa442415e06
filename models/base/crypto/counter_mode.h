#pragma once

#include "models/base/util/bytes.h"

#include <memory>

namespace laegis {

/// AES in counter mode, as memories use it: a block's pad is made from its address and the counter
/// of its data unit.
class CounterMode {
public:
  /// `unit` is a multiple of 16 B, at most a page.
  CounterMode(ByteView key, Bytes unit);
  ~CounterMode();

  /// Enciphers or deciphers a unit for each counter. `in` starts at `address`, and may be `out`.
  void apply(std::uint64_t address, std::span<const Count> counters, ByteView in,
             ByteSpan out) const;

private:
  struct Cipher;
  std::unique_ptr<Cipher> cipher_;
  Bytes unit_;
};

} // namespace laegis

#pragma once

#include "models/base/util/bytes.h"

#include <memory>

namespace laegis {

/// AES-XTS over consecutive data units. It batches a page's tweaks and blocks, which is several
/// times faster than Crypto++'s own mode called unit by unit.
class Xts {
public:
  /// `key` is the data key and then the tweak key. `unit` is a multiple of 16 B, at most a page.
  Xts(ByteView key, Bytes unit);
  ~Xts();

  /// A unit's tweak is its address, and `in` starts at `address`. `in` may be `out`.
  void encrypt(std::uint64_t address, ByteView in, ByteSpan out) const;
  void decrypt(std::uint64_t address, ByteView in, ByteSpan out) const;

private:
  struct Ciphers;
  std::unique_ptr<Ciphers> ciphers_;
};

} // namespace laegis

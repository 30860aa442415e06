#pragma once

#include "models/cpu/encryption/memory_encryption.h"

namespace laegis {

/// The last-level cache. It lies behind the memory controller, so it sees every access, DMA too,
/// with its KeyID, and it holds plaintext.
class Cache : public Component {
public:
  using Component::Component;

  virtual TargetPort& port() = 0;
};

/// A model binds its own sockets to the memory encryption that it is given.
inline const Seam<Cache, const char*, Context&, MemoryEncryption&> cache_seam{
    every_model, "cpu.cache", "none", "The CPU's last-level cache."};

} // namespace laegis

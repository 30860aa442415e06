#include "models/abi/keys.h"

#include "models/base/hash.h"

#include <fmt/core.h>

namespace laegis {

KeyMaterial derive_key(const Key& session_secret, KeyId id) {
  return derive<KeyMaterial>(session_secret,
                             fmt::format("{} {} {} {}", name_of(id.purpose), name_of(id.direction),
                                         id.channel, id.generation));
}

Nonce counter_nonce(const Nonce& mask, unsigned channel, Count count) {
  const std::array words{static_cast<std::uint32_t>(count), std::uint32_t{channel},
                         static_cast<std::uint32_t>(count >> 32)};
  Nonce nonce = std::bit_cast<Nonce>(words);
  for (std::size_t i = 0; i < nonce.size(); ++i) {
    nonce[i] ^= mask[i];
  }
  return nonce;
}

SessionKey& Keyring::operator[](KeyId id) {
  std::unique_ptr<SessionKey>& slot = keys_[{id.purpose, id.direction, id.channel}];
  if (!slot || slot->id != id) {
    slot = std::make_unique<SessionKey>(secret_, id);
  }
  return *slot;
}

} // namespace laegis

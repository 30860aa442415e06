#include "models/abi/keys.h"

#include "models/base/crypto/hash.h"

#include <fmt/format.h>

namespace laegis {

KeyMaterial derive_key(const Key& session_secret, KeyId id) {
  return derive<KeyMaterial>(session_secret,
                             fmt::format("{} {} {} {}", name_of(id.purpose), name_of(id.direction),
                                         id.channel, id.generation));
}

std::uint64_t print_of(const Key& key) { return derive<std::uint64_t>(key, "print"); }

Nonce counter_nonce(const Nonce& mask, unsigned channel, Count count) {
  const auto words = std::bit_cast<std::array<std::uint32_t, 3>>(mask);
  return std::bit_cast<Nonce>(std::array{words[0] ^ static_cast<std::uint32_t>(count),
                                         words[1] ^ channel,
                                         words[2] ^ static_cast<std::uint32_t>(count >> 32)});
}

SessionKey& Keyring::operator[](KeyId id) {
  std::unique_ptr<SessionKey>& slot = keys_[id.id_without_generation()];
  if (!slot || slot->id != id) {
    slot = std::make_unique<SessionKey>(secret_, id);
  }
  return *slot;
}

} // namespace laegis

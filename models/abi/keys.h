#pragma once

#include "models/base/crypto/gcm.h"
#include "models/base/util/flat_map.h"

#include <string_view>

namespace laegis {

enum class Direction : std::uint8_t { h2d, d2h };

enum class Purpose : std::uint8_t { page, bank_page, bank_seed, command, fault, semaphore, link };

constexpr std::string_view name_of(Direction direction) {
  return direction == Direction::h2d ? "h2d" : "d2h";
}
constexpr std::string_view name_of(Purpose purpose) {
  constexpr std::array names{"page",  "bank-page", "bank-seed", "command",
                             "fault", "semaphore", "link"};
  return names.at(static_cast<std::size_t>(purpose));
}

/// Names a key. The IV Bank's keys and the fault key are not per channel, and use channel 0.
struct KeyId {
  Purpose purpose;
  Direction direction;
  unsigned channel = 0;
  Count generation = 0;

  /// A number that all the generations of this key share, and no other key has.
  constexpr std::uint64_t id_without_generation() const {
    return std::uint64_t{channel} << 16 | static_cast<unsigned>(purpose) << 8 |
           static_cast<unsigned>(direction);
  }
  constexpr std::uint64_t lineage() const { return id_without_generation(); } // its name in 0.1

  friend auto operator<=>(const KeyId&, const KeyId&) = default;
};

/// What HKDF yields for a KeyId.
struct KeyMaterial {
  Key key;
  Nonce mask;
};

/// The secret is the one that a TD and one GPU share.
KeyMaterial derive_key(const Key& session_secret, KeyId id);

/// The nonce of a key's `count`th message, from 1: count and channel, XORed with the mask.
Nonce counter_nonce(const Nonce& mask, unsigned channel, Count count);

/// The KeyID of the TD's private pages, and the data unit of their cipher.
inline constexpr std::uint16_t td_key_id = 1;
inline constexpr Bytes line_size = 64_B;

/// The most pages that a channel may send in one direction under one key.
inline constexpr Count page_counter_limit = 0xffff'ffff;

/// Hashes by which the auditor tells keys apart, whatever they are called.
struct KeyPrints {
  std::uint64_t key = 0;
  std::uint64_t secret = 0;
};
std::uint64_t print_of(const Key& key);

/// NVIDIA's driver counts a key's use in blocks of 16 bytes, and one more for each message.
constexpr Count key_use_of(Bytes message) { return divide_up(message, 16_B) + 1; }

struct SessionKey {
  SessionKey(const Key& session_secret, KeyId key_id)
      : id(key_id), material(derive_key(session_secret, key_id)), gcm(material.key),
        prints{print_of(material.key), print_of(session_secret)} {}

  Nonce nonce(Count count) const { return counter_nonce(material.mask, id.channel, count); }

  KeyId id;
  KeyMaterial material;
  Gcm gcm;
  KeyPrints prints;
};

/// One side's keys, derived on first use.
class Keyring {
public:
  explicit Keyring(const Key& session_secret) : secret_(session_secret) {}

  /// Valid until another generation of the same key is asked for.
  SessionKey& operator[](KeyId id);

private:
  Key secret_;
  FlatMap<std::unique_ptr<SessionKey>> keys_; // by id_without_generation
};

} // namespace laegis

#include "models/abi/aes_unit.h"

#include "models/base/errors.h"
#include "models/base/random.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace laegis {
namespace {

Tag symbolic_tag(const SessionKey& key, const Envelope& envelope) {
  std::array<std::uint64_t, 4> words{};
  std::memcpy(words.data(), key.material.key.data(), sizeof words[0]);
  std::memcpy(&words[1], envelope.nonce.data(), envelope.nonce.size());
  std::ranges::copy(envelope.aad.first(std::min(envelope.aad.size(), sizeof words[3])),
                    writable_bytes_of(words[3]).begin());
  std::uint64_t digest = 0;
  for (const std::uint64_t word : words) {
    digest = scramble(digest ^ word);
  }
  return std::bit_cast<Tag>(std::array{digest, ~digest});
}

Tag trailer_of(const Tag& tag, const Envelope& envelope) {
  return envelope.bank_id ? bank_trailer(tag, *envelope.bank_id) : tag;
}

} // namespace

Tag AesUnit::seal(SessionKey& key, const Envelope& envelope, ByteView plaintext,
                  ByteSpan ciphertext, Time at) const {
  const Tag tag = envelope.content == Content::elided
                      ? symbolic_tag(key, envelope)
                      : key.gcm.encrypt(envelope.nonce, envelope.aad, plaintext, ciphertext);
  const Tag trailer = trailer_of(tag, envelope);
  probes_.sealed({at, component_, key, envelope, ciphertext, trailer});
  return trailer;
}

void AesUnit::open(SessionKey& key, const Envelope& envelope, ByteView ciphertext,
                   const Tag& trailer, ByteSpan plaintext, Time at) const {
  const Tag tag = envelope.content == Content::elided
                      ? symbolic_tag(key, envelope)
                      : key.gcm.decrypt(envelope.nonce, envelope.aad, ciphertext, plaintext);
  const bool accepted = trailer_of(tag, envelope) == trailer;
  probes_.opened({at, component_, key, envelope, ciphertext, trailer, accepted});
  if (!accepted) {
    Failure failure{Status::integrity_failure, component_,
                    fmt::format("a {} message ({}) does not verify", name_of(key.id.purpose),
                                name_of(key.id.direction))};
    failure.channel = envelope.channel;
    if (envelope.address) {
      failure.address = envelope.address->value;
    }
    throw RunError(std::move(failure));
  }
}

} // namespace laegis

#include "models/sim/aes_unit.h"

#include "models/base/util/errors.h"
#include "models/base/util/random.h"
#include "models/sim/context.h"

#include <fmt/format.h>

#include <cstring>

namespace laegis {
namespace {

/// What stands in for the cipher, under one key, nonce and AAD.
class TimingModeCipher {
public:
  TimingModeCipher(const SessionKey& key, const Envelope& envelope)
      : elided_(envelope.content == Content::elided) {
    const ByteView nonce = envelope.nonce;
    std::uint32_t last = 0;
    std::memcpy(&last, &nonce[word_size], sizeof last);
    mask_ = scramble(checksum(folded(word_of(key.material.key), word_of(nonce)), envelope.aad) ^
                     folded(0, last) * odd);
  }

  Tag tag(ByteView ciphertext) const {
    const std::uint64_t sum = elided_ ? mask_ : scramble(checksum(mask_, ciphertext));
    return std::bit_cast<Tag>(std::array{sum, ~sum});
  }

  void apply_mask(ByteView in, ByteSpan out) const {
    if (!elided_) {
      for_each_word(in, [&](std::size_t offset, std::uint64_t word, auto size) {
        word ^= mask_;
        std::memcpy(&out[offset], &word, size);
      });
    }
  }

private:
  static constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  static constexpr std::integral_constant<std::size_t, sizeof(std::uint64_t)> word_size{};

  static std::uint64_t word_of(ByteView bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), word_size);
    return word;
  }

  template <class Visit>
  static void for_each_word(ByteView bytes, Visit visit) {
    std::size_t offset = 0;
    for (; offset + word_size <= bytes.size(); offset += word_size) {
      visit(offset, word_of(bytes.subspan(offset)), word_size);
    }
    for (; offset < bytes.size(); ++offset) {
      visit(offset, std::to_integer<std::uint64_t>(bytes[offset]), std::size_t{1});
    }
  }

  static std::uint64_t folded(std::uint64_t sum, std::uint64_t word) {
    return std::rotl(sum ^ word, 29) * odd;
  }

  static std::uint64_t checksum(std::uint64_t sum, ByteView bytes) {
    for_each_word(bytes, [&](std::size_t /*offset*/, std::uint64_t word, auto /*size*/) {
      sum = folded(sum, word);
    });
    return sum;
  }

  bool elided_;
  std::uint64_t mask_;
};

Tag trailer_of(const Tag& tag, const Envelope& envelope) {
  return envelope.bank_id ? bank_trailer(tag, *envelope.bank_id) : tag;
}

} // namespace

AesUnit::AesUnit(std::string component, const Context& context)
    : component_(std::move(component)), probes_(context.probes), real_(context.real_data()) {}

Tag AesUnit::seal(SessionKey& key, const Envelope& envelope, ByteView plaintext,
                  ByteSpan ciphertext, Time at) const {
  Tag tag;
  if (real_ && envelope.content != Content::elided) {
    tag = key.gcm.encrypt(envelope.nonce, envelope.aad, plaintext, ciphertext);
  } else {
    const TimingModeCipher cipher{key, envelope};
    cipher.apply_mask(plaintext, ciphertext);
    tag = cipher.tag(ciphertext.first(plaintext.size()));
  }
  const Tag trailer = trailer_of(tag, envelope);
  probes_.sealed({at, component_, key, envelope, ciphertext, trailer});
  return trailer;
}

bool AesUnit::verifies(SessionKey& key, const Envelope& envelope, ByteView ciphertext,
                       const Tag& trailer, ByteSpan plaintext) const {
  Tag tag;
  if (real_ && envelope.content != Content::elided) {
    tag = key.gcm.decrypt(envelope.nonce, envelope.aad, ciphertext, plaintext);
  } else {
    const TimingModeCipher cipher{key, envelope};
    tag = cipher.tag(ciphertext);
    cipher.apply_mask(ciphertext, plaintext);
  }
  return trailer_of(tag, envelope) == trailer;
}

void AesUnit::open(SessionKey& key, const Envelope& envelope, ByteView ciphertext,
                   const Tag& trailer, ByteSpan plaintext, Time at) const {
  const bool accepted = verifies(key, envelope, ciphertext, trailer, plaintext);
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

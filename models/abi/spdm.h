#pragma once

#include "models/abi/keys.h"
#include "models/base/crypto/p384.h"

#include <algorithm>
#include <vector>

/// An exchange like SPDM's, in seven round trips. It has SPDM's steps and codes, but not its
/// layouts.
namespace laegis::spdm {

using Message = std::vector<std::byte>;
inline constexpr Bytes largest_message = 512_B;

using Digest = p384::Digest;
using Challenge = std::array<std::byte, 32>; // SPDM's nonce, which is not GCM's
using Serial = std::uint64_t;

inline constexpr std::uint8_t version = 0x12;

enum class Code : std::uint8_t {
  get_version = 0x84,
  version = 0x04,
  get_capabilities = 0xe1,
  capabilities = 0x61,
  negotiate_algorithms = 0xe3,
  algorithms = 0x63,
  get_certificate = 0x82,
  certificate = 0x02,
  key_exchange = 0xe4,
  key_exchange_response = 0x64,
  finish = 0xe5,
  finish_response = 0x65,
  get_measurements = 0xe0,
  measurements = 0x60,
  error = 0x7f
};

constexpr Direction direction_of(Code code) {
  return static_cast<unsigned>(code) >= 0x80 ? Direction::h2d : Direction::d2h;
}
/// SPDM's name for a request and its response, such as KEY_EXCHANGE.
std::string_view step_of(Code request);

/// A message is a header and then the one body that has its code, with nothing after it.
struct Header {
  std::uint8_t version;
  Code code;
};

/// Bit sets.
inline constexpr std::uint32_t can_certify = 1;
inline constexpr std::uint32_t can_exchange_keys = 2;
inline constexpr std::uint32_t can_measure = 4;
inline constexpr std::uint32_t all_capabilities = can_certify | can_exchange_keys | can_measure;

/// The weak suite can be negotiated, so that a downgrade can be tried, but neither side runs it.
inline constexpr std::uint32_t weak_suite = 1;   // P-256, SHA-256 and AES-128-GCM
inline constexpr std::uint32_t strong_suite = 2; // P-384, SHA-384 and AES-256-GCM

struct GetVersion {
  static constexpr Code code = Code::get_version;
  std::uint8_t newest;
};
struct Version {
  static constexpr Code code = Code::version;
  std::uint8_t chosen;
};

struct GetCapabilities {
  static constexpr Code code = Code::get_capabilities;
  std::uint32_t wanted;
};
struct Capabilities {
  static constexpr Code code = Code::capabilities;
  std::uint32_t present;
};

struct NegotiateAlgorithms {
  static constexpr Code code = Code::negotiate_algorithms;
  std::uint32_t offered;
};
struct Algorithms {
  static constexpr Code code = Code::algorithms;
  std::uint32_t chosen;
};

struct GetCertificate {
  static constexpr Code code = Code::get_certificate;
  std::uint8_t slot; // only 0 is filled
};
/// Signed by the root.
struct Certificate {
  static constexpr Code code = Code::certificate;
  Serial serial;
  Count batch;   // of device keys, which are revoked together
  Digest issuer; // of the root's public key
  p384::PublicKey key;
};

struct KeyExchange {
  static constexpr Code code = Code::key_exchange;
  Challenge nonce;
  p384::PublicKey share;
};
/// Signed by the device.
struct KeyExchangeResponse {
  static constexpr Code code = Code::key_exchange_response;
  Challenge requester_nonce; // the transcript has it too; here it tells a replay from an edit
  Challenge nonce;
  p384::PublicKey share;
  Digest transcript; // of every earlier message, as the device saw it
};

struct Finish {
  static constexpr Code code = Code::finish;
  Digest confirmation;
};
struct FinishResponse {
  static constexpr Code code = Code::finish_response;
  Digest confirmation;
};

/// Sealed.
struct GetMeasurements {
  static constexpr Code code = Code::get_measurements;
  Challenge nonce;
};
/// Signed by the device, and sealed.
struct Report {
  static constexpr Code code = Code::measurements;
  Challenge nonce;
  Digest transcript; // of the whole handshake
  Serial serial;
  Digest firmware;
  std::uint32_t cc_mode;    // 1 if on
  std::uint32_t debug_mode; // 0 if off
};

enum class Reason : std::uint8_t {
  malformed,
  out_of_order,
  unsupported,
  invalid_share,
  wrong_confirmation,
  wrong_tag
};
/// Takes any value, since nothing protects an error message.
std::string_view describe(Reason reason);

struct Error {
  static constexpr Code code = Code::error;
  Reason reason;
};

template <Plain Body>
struct Signed {
  static constexpr Code code = Body::code;
  Body body;
  p384::Signature signature;
};

/// Whose sealed message this is. It is in the clear, and under the tag.
struct Envelope {
  Serial serial;
  std::uint64_t session;
};

template <Plain Body>
struct Sealed {
  static constexpr Code code = Body::code;
  Envelope envelope;
  std::array<std::byte, sizeof(Body)> ciphertext;
  Tag tag;
};

Message frame(Code code, ByteView body);
/// None if there is no header of this version.
std::optional<Code> code_of(ByteView message);

template <Plain Body>
Message encode(const Body& body) {
  static_assert(sizeof(Header) + sizeof body <= largest_message.value);
  return frame(Body::code, bytes_of(body));
}

/// None unless the header and the length are exactly those of a `Body`.
template <Plain Body>
std::optional<Body> decode(ByteView message) {
  if (message.size() != sizeof(Header) + sizeof(Body) || code_of(message) != Body::code) {
    return std::nullopt;
  }
  Body body{};
  std::ranges::copy(message.subspan(sizeof(Header)), writable_bytes_of(body).begin());
  return body;
}

/// The header is signed too, so that one kind of body cannot pass for another.
template <Plain Body>
Signed<Body> sign(const p384::PrivateKey& key, const Body& body) {
  return {body, p384::sign(key, encode(body))};
}
template <Plain Body>
[[nodiscard]] bool is_signed_by(const p384::PublicKey& key, const Signed<Body>& message) {
  return p384::verify(key, encode(message.body), message.signature);
}

/// The messages of a handshake so far. A code fixes a length, so they need no separators.
class Transcript {
public:
  void add(ByteView message) { bytes_.insert(bytes_.end(), message.begin(), message.end()); }
  Digest digest() const { return p384::sha384(bytes_); }

private:
  Message bytes_;
};

/// What one side draws for one handshake.
struct Ephemeral {
  /// A side that shares its seed with another side, GPU or attempt still draws other values.
  Ephemeral(const Key& seed, Direction sends, Serial serial, Count attempt);

  p384::PrivateKey key{};
  Challenge nonce{};
  Challenge report_nonce{}; // only the requester's is used
};

/// The keys that follow from ECDH's secret and the transcript up to the key exchange's response.
class KeySchedule {
public:
  KeySchedule(const p384::Number& shared, const Transcript& transcript);

  /// The HMAC with which a side finishes, over every message before its own.
  Digest confirmation(Direction direction, const Transcript& transcript) const;

private:
  friend class Session;
  Digest secret_{};
};

/// One side's end of a finished handshake.
class Session {
public:
  Session(const KeySchedule& schedule, const Transcript& transcript, Serial serial);

  const Envelope& envelope() const { return envelope_; }
  const Digest& transcript() const { return transcript_; }
  /// SPDM's export master secret. The session's own keys cannot be derived from it.
  const Key& secret() const { return secret_; }

  template <Plain Body>
  Sealed<Body> seal(const Body& body) {
    Sealed<Body> sealed{envelope_, {}, {}};
    sealed.tag = encrypt(Body::code, bytes_of(body), sealed.ciphertext);
    return sealed;
  }

  template <Plain Body>
  std::optional<Body> open(const Sealed<Body>& sealed) {
    Body body{};
    const Tag tag =
        decrypt(Body::code, sealed.envelope, sealed.ciphertext, writable_bytes_of(body));
    return tag == sealed.tag ? std::optional{body} : std::nullopt;
  }

private:
  struct Stream {
    KeyMaterial material;
    Count messages;

    Nonce next_nonce() { return counter_nonce(material.mask, 0, ++messages); }
  };

  Stream& stream_of(Code code) { return streams_.at(static_cast<std::size_t>(direction_of(code))); }
  Tag encrypt(Code code, ByteView plaintext, ByteSpan ciphertext);
  Tag decrypt(Code code, const Envelope& envelope, ByteView ciphertext, ByteSpan plaintext);

  Digest transcript_;
  Envelope envelope_;
  Key secret_{};
  std::array<Stream, 2> streams_{};
};

} // namespace laegis::spdm

#include "models/abi/spdm.h"

#include <fmt/format.h>

namespace laegis::spdm {

std::string_view step_of(Code request) {
  switch (request) {
  case Code::get_version: return "GET_VERSION";
  case Code::get_capabilities: return "GET_CAPABILITIES";
  case Code::negotiate_algorithms: return "NEGOTIATE_ALGORITHMS";
  case Code::get_certificate: return "GET_CERTIFICATE";
  case Code::key_exchange: return "KEY_EXCHANGE";
  case Code::finish: return "FINISH";
  case Code::get_measurements: return "GET_MEASUREMENTS";
  default: return "an unknown request";
  }
}

std::string_view describe(Reason reason) {
  switch (reason) {
  case Reason::malformed: return "the request is malformed";
  case Reason::out_of_order: return "the request is out of order";
  case Reason::unsupported: return "it does not support what was asked";
  case Reason::invalid_share: return "the driver's share is not a point of P-384";
  case Reason::wrong_confirmation: return "the driver's HMAC is wrong";
  case Reason::wrong_tag: return "the request's tag is wrong";
  }
  return "its reason is unknown";
}

Message frame(Code code, ByteView body) {
  const Header header{version, code};
  Message message(sizeof header + body.size());
  std::ranges::copy(body, std::ranges::copy(bytes_of(header), message.begin()).out);
  return message;
}

std::optional<Code> code_of(ByteView message) {
  if (message.size() < sizeof(Header) || message[0] != std::byte{version}) {
    return std::nullopt;
  }
  return static_cast<Code>(message[1]);
}

Ephemeral::Ephemeral(const Key& seed, Direction sends, Serial serial, Count attempt) {
  std::array<Key, 3> drawn{};
  p384::hkdf(seed, {}, fmt::format("spdm ephemeral {} {} {}", name_of(sends), serial, attempt),
             writable_bytes_of(drawn));
  key = p384::private_key(drawn[0]);
  nonce = drawn[1];
  report_nonce = drawn[2];
}

KeySchedule::KeySchedule(const p384::Number& shared, const Transcript& transcript) {
  p384::hkdf(shared, transcript.digest(), "spdm handshake", secret_);
}

Digest KeySchedule::confirmation(Direction direction, const Transcript& transcript) const {
  Digest key{};
  p384::hkdf(secret_, {}, fmt::format("spdm finished {}", name_of(direction)), key);
  return p384::hmac(key, transcript.digest());
}

Session::Session(const KeySchedule& schedule, const Transcript& transcript, Serial serial)
    : transcript_(transcript.digest()), envelope_{serial, 0} {
  const auto expand = [&](std::string_view label, ByteSpan out) {
    p384::hkdf(schedule.secret_, transcript_, label, out);
  };
  expand("spdm session id", writable_bytes_of(envelope_.session));
  expand("spdm export", secret_);
  expand("spdm data h2d", writable_bytes_of(stream_of(Code::get_measurements).material));
  expand("spdm data d2h", writable_bytes_of(stream_of(Code::measurements).material));
}

Tag Session::encrypt(Code code, ByteView plaintext, ByteSpan ciphertext) {
  Stream& stream = stream_of(code);
  return Gcm{stream.material.key}.encrypt(stream.next_nonce(), frame(code, bytes_of(envelope_)),
                                          plaintext, ciphertext);
}

Tag Session::decrypt(Code code, const Envelope& envelope, ByteView ciphertext, ByteSpan plaintext) {
  Stream& stream = stream_of(code);
  return Gcm{stream.material.key}.decrypt(stream.next_nonce(), frame(code, bytes_of(envelope)),
                                          ciphertext, plaintext);
}

} // namespace laegis::spdm

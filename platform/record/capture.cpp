#include "platform/record/capture.h"

#include "platform/io/json.h"

#include <nlohmann/json.hpp>

#include <ostream>

namespace laegis {
namespace {

Json line_of(const CipherEvent& message) {
  const Envelope& envelope = message.envelope;
  const KeyId& key = message.key.id;
  const unsigned tag_bits = envelope.bank_id ? bank_tag_bits : 8 * sizeof(Tag);
  const Tag tag = envelope.bank_id ? bank_trailer(message.trailer, BlockId{0}) : message.trailer;
  Json line{{"time_ns", whole_ns(message.time)},
            {"kind", name_of(key.purpose == Purpose::bank_page ? Purpose::page : key.purpose)},
            {"direction", name_of(key.direction)},
            {"channel", envelope.channel},
            {"accepted", message.accepted},
            {"va", nullptr},
            {"tag_bits", tag_bits},
            {"key", to_hex(message.key.material.key)},
            {"nonce", to_hex(envelope.nonce)},
            {"aad", to_hex(envelope.aad)},
            {"ciphertext", to_hex(message.ciphertext)},
            {"tag", to_hex(ByteView{tag}.first(divide_up(tag_bits, 8)))}};
  if (envelope.address) {
    line["va"] = envelope.address->value;
  }
  return line;
}

} // namespace

void capture_messages(Probes& probes, std::ostream* out) {
  if (out != nullptr) {
    probes.opened.listen(
        [out](const CipherEvent& message) { *out << to_line(line_of(message)) << '\n'; });
  }
}

} // namespace laegis

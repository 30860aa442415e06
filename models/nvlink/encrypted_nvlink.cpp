#include "models/nvlink/encrypted_nvlink.h"

#include "models/sim/key_limit.h"

#include <fmt/format.h>

namespace laegis {
namespace {

const Model encrypted_nvlink = peer_link_seam.model("nvlink-encrypted", "nvlink");
const Param<Bytes> tag_overhead{encrypted_nvlink,
                                "peer.tag_overhead",
                                "16B",
                                {"0B", "256B"},
                                "What authentication adds to each packet."};
const Param<Time> cipher_latency{encrypted_nvlink,
                                 "peer.cipher_latency",
                                 "40ns",
                                 {"0ns", "1ms"},
                                 "Depth of the AES-GCM pipeline at each end."};

const Registered encrypted_nvlink_registered = peer_link_seam.add<EncryptedNvLink>(
    encrypted_nvlink,
    "As nvlink, but under CC the GPUs seal all that crosses it, as Blackwell does.");

} // namespace

EncryptedNvLink::EncryptedNvLink(const sc_core::sc_module_name& name, Context& context,
                                 unsigned gpus)
    : NvLink(name, context, gpus), is_on_(context.config.get<bool>("gpu.confidential")),
      aes_(this->name(), context), keys_(context.secret("peers")),
      key_limit_(context.config[key_limit]), tag_overhead_(context.config[tag_overhead]),
      cipher_latency_(context.config[cipher_latency]) {}

std::pair<SessionKey&, Nonce> EncryptedNvLink::next_of(Stream& stream, const Message& message) {
  stream.use += key_use_of(size_of(message.bytes));
  SessionKey& key = keys_[{Purpose::link, Direction::h2d, pair_of(message.sender, message.receiver),
                           stream.use / key_limit_}];
  return {key, key.nonce(++stream.messages)};
}

Time EncryptedNvLink::deliver(const Message& message, Time at) {
  if (!is_on_) {
    return NvLink::deliver(message, at);
  }
  const std::array header{message.address.value, std::uint64_t{message.is_response}};
  const auto envelope_with = [&](const Nonce& nonce) {
    return Envelope{.nonce = nonce,
                    .aad = bytes_of(header),
                    .channel = message.receiver,
                    .content = message.content};
  };
  wire_.resize(message.bytes.size());
  const auto [own_key, own_nonce] = next_of(sent_.at(message.sender).at(message.receiver), message);
  Tag tag = aes_.seal(own_key, envelope_with(own_nonce), message.bytes, wire_, at);
  if (tap) {
    tap(wire_, tag);
  }
  const Time arrived =
      send(message.sender, message.receiver, size_of(wire_), tag_overhead_, at + cipher_latency_);
  const auto [key, nonce] = next_of(accepted_.at(message.sender).at(message.receiver), message);
  try {
    aes_.open(key, envelope_with(nonce), wire_, tag, message.bytes, arrived);
  } catch (const RunError& error) {
    Failure failure = error.failure();
    failure.cause = fmt::format("a message from GPU {} to GPU {} does not verify", message.sender,
                                message.receiver);
    throw RunError(std::move(failure));
  }
  return arrived + cipher_latency_;
}

} // namespace laegis

// The Injector's attacks on the link between GPUs, and on attestation.
#include "models/abi/spdm_mailbox.h"
#include "models/sim/attestation.h"
#include "platform/inject/injector.h"
#include "platform/inject/spdm_attacker.h"

#include <fmt/format.h>

namespace laegis {

void Injector::tap(PeerLink& link) {
  if (std::ranges::any_of(
          attacks_, [](const Attack& each) { return each.injection.target == Stream::peer; })) {
    link.tap = std::bind_front(&Injector::on_wire, this, Stream::peer);
  }
}

void Injector::on_wire(Stream stream, ByteSpan bytes, ByteSpan tag) {
  Traffic& traffic = traffic_[stream];
  ++traffic.messages;
  std::array original{std::vector(bytes.begin(), bytes.end()), std::vector(tag.begin(), tag.end())};
  for (Attack& attack : attacks_) {
    const Injection& injection = attack.injection;
    if (injection.target != stream || injection.is_on_handshake() ||
        injection.nth != traffic.messages) {
      continue;
    }
    note_fired(attack, fmt::format("fired on message {}", injection.nth));
    if (injection.kind == Kind::flip) {
      bytes[std::min<std::size_t>(3, bytes.size() - 1)] ^= std::byte{0x40}; // a float's exponent
      continue;
    }
    for (const auto& [part, previous] :
         {std::pair{bytes, &traffic.previous.front()}, {tag, &traffic.previous.back()}}) {
      std::ranges::fill(part, std::byte{});
      if (injection.kind == Kind::replay) {
        std::copy_n(previous->begin(), std::min(previous->size(), part.size()), part.begin());
      }
    }
  }
  traffic.previous = std::move(original);
}

void Injector::on_mailbox(HostAddr address, bool has_response) {
  spdm::Mailbox mailbox;
  debug_access(tlm::TLM_READ_COMMAND, address, writable_bytes_of(mailbox));
  if (!has_response && mailbox.message() == first_request_.value_or(mailbox.message())) {
    first_request_ = mailbox.message();
    handshake_at_[address] = ++handshakes_;
  }
  spdm::Message message = mailbox.message();
  on_wire(Stream::attestation, message, {});
  for (Attack& attack : attacks_) {
    const Injection& injection = attack.injection;
    if (!injection.is_on_handshake() || injection.nth != handshake_at_[address]) {
      continue;
    }
    if (!attack.handshake) {
      attack.handshake = std::make_shared<SpdmAttacker>(
          static_cast<SpdmAttack>(static_cast<int>(injection.kind) -
                                  static_cast<int>(Kind::substitute_share)),
          GpuVendor{context().common_secret(attestation::vendor_secret)}, injection.nth,
          context().secret("attacker"));
    }
    has_response ? attack.handshake->on_response(message) : attack.handshake->on_request(message);
    if (attack.handshake->fired() && attack.outcome.empty()) {
      note_fired(attack, fmt::format("fired on handshake {}", injection.nth));
    }
  }
  poke(address, bytes_of(spdm::Mailbox{message}));
}

} // namespace laegis

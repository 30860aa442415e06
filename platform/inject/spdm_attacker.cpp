#include "platform/inject/spdm_attacker.h"

#include "firmware/attestation/spdm_requester.h"
#include "models/base/crypto/hash.h"
#include "models/gpu/gsp/spdm_responder.h"

namespace laegis {

SpdmAttacker::SpdmAttacker(SpdmAttack attack, const GpuVendor& vendor, spdm::Serial victim,
                           const Key& seed)
    : attack_(attack) {
  // Were the earlier session drawn from the victim's own seed, it would be the victim's session.
  const auto own_seed = derive<Key>(seed, "spdm attacker");
  switch (attack) {
  case SpdmAttack::substitute_share: share_ = p384::public_key(p384::private_key(own_seed)); break;
  case SpdmAttack::replay_handshake:
  case SpdmAttack::replay_report: record(vendor, victim, own_seed); break;
  case SpdmAttack::foreign_report: record(vendor, victim + 1, own_seed); break;
  case SpdmAttack::downgrade:
  case SpdmAttack::off_curve: break;
  }
}

void SpdmAttacker::record(const GpuVendor& vendor, spdm::Serial serial, const Key& seed) {
  SpdmResponder gpu{vendor.issue(serial), true, seed};
  SpdmRequester{vendor.verifier_view(), serial, seed}.attest([&](ByteView request) {
    spdm::Message response = gpu.respond(request);
    const spdm::Code code = spdm::code_of(request).value();
    if (attack_ == SpdmAttack::replay_handshake || code == spdm::Code::get_measurements) {
      replays_[code] = response;
    }
    return response;
  });
}

template <class Body, class Change>
void SpdmAttacker::edit(spdm::Message& message, Change change) {
  if (std::optional body = spdm::decode<Body>(message)) {
    change(*body);
    replace(message, spdm::encode(*body));
  }
}

void SpdmAttacker::on_request(spdm::Message& request) {
  asked_ = spdm::code_of(request).value_or(spdm::Code::error);
  if (attack_ == SpdmAttack::substitute_share) {
    edit<spdm::KeyExchange>(request, [&](auto& body) { body.share = share_; });
  } else if (attack_ == SpdmAttack::downgrade) {
    edit<spdm::NegotiateAlgorithms>(request, [](auto& body) { body.offered = spdm::weak_suite; });
  } else if (attack_ == SpdmAttack::off_curve) {
    edit<spdm::KeyExchange>(request, [](auto& body) { body.share.y.back() ^= std::byte{1}; });
  }
}

void SpdmAttacker::on_response(spdm::Message& response) {
  if (attack_ == SpdmAttack::substitute_share) {
    edit<spdm::Signed<spdm::KeyExchangeResponse>>(
        response, [&](auto& message) { message.body.share = share_; });
  } else if (const auto replay = replays_.find(asked_); replay != replays_.end()) {
    replace(response, replay->second);
  }
}

void SpdmAttacker::replace(spdm::Message& message, spdm::Message with) {
  fired_ = fired_ || message != with;
  message = std::move(with);
}

} // namespace laegis

#include "models/gpu/gsp/spdm_responder.h"

namespace laegis {

template <class Request>
spdm::Message SpdmResponder::handle(ByteView message) {
  const std::optional request = spdm::decode<Request>(message);
  if (!request) {
    return refuse(spdm::Reason::malformed);
  }
  if (Request::code == spdm::Code::get_version) {
    handshake_ = {};
  }
  return handshake_.expected == Request::code ? answer(*request)
                                              : refuse(spdm::Reason::out_of_order);
}

template <class Request>
spdm::Transcript SpdmResponder::transcript_with(const Request& request) const {
  spdm::Transcript transcript = handshake_.transcript;
  transcript.add(spdm::encode(request));
  return transcript;
}

template <class Request, class Response>
spdm::Message SpdmResponder::reply(const Request& request, const Response& response,
                                   spdm::Code next) {
  spdm::Message message = spdm::encode(response);
  handshake_.transcript.add(spdm::encode(request));
  handshake_.transcript.add(message);
  handshake_.expected = next;
  return message;
}

spdm::Message SpdmResponder::respond(ByteView request) {
  using spdm::Code;
  switch (spdm::code_of(request).value_or(Code::error)) {
  case Code::get_version: return handle<spdm::GetVersion>(request);
  case Code::get_capabilities: return handle<spdm::GetCapabilities>(request);
  case Code::negotiate_algorithms: return handle<spdm::NegotiateAlgorithms>(request);
  case Code::get_certificate: return handle<spdm::GetCertificate>(request);
  case Code::key_exchange: return handle<spdm::KeyExchange>(request);
  case Code::finish: return handle<spdm::Finish>(request);
  case Code::get_measurements: return handle<spdm::Sealed<spdm::GetMeasurements>>(request);
  default: return refuse(spdm::Reason::malformed);
  }
}

std::optional<Key> SpdmResponder::secret() const {
  return handshake_.expected ? std::nullopt : std::optional{handshake_.session->secret()};
}

spdm::Message SpdmResponder::answer(const spdm::GetVersion& request) {
  if (request.newest < spdm::version) {
    return refuse(spdm::Reason::unsupported);
  }
  return reply(request, spdm::Version{spdm::version}, spdm::Code::get_capabilities);
}

spdm::Message SpdmResponder::answer(const spdm::GetCapabilities& request) {
  return reply(request, spdm::Capabilities{spdm::all_capabilities},
               spdm::Code::negotiate_algorithms);
}

spdm::Message SpdmResponder::answer(const spdm::NegotiateAlgorithms& request) {
  handshake_.suite = std::bit_floor(request.offered & (spdm::weak_suite | spdm::strong_suite));
  if (handshake_.suite == 0) {
    return refuse(spdm::Reason::unsupported);
  }
  return reply(request, spdm::Algorithms{handshake_.suite}, spdm::Code::get_certificate);
}

spdm::Message SpdmResponder::answer(const spdm::GetCertificate& request) {
  if (request.slot != 0) {
    return refuse(spdm::Reason::unsupported);
  }
  return reply(request, identity_.certificate, spdm::Code::key_exchange);
}

spdm::Message SpdmResponder::answer(const spdm::KeyExchange& request) {
  if (handshake_.suite != spdm::strong_suite) {
    return refuse(spdm::Reason::unsupported);
  }
  const spdm::Ephemeral mine{seed_, Direction::d2h, serial(), key_exchanges_++};
  const std::optional shared = p384::agree(mine.key, request.share);
  if (!shared) {
    return refuse(spdm::Reason::invalid_share);
  }
  const spdm::KeyExchangeResponse response{request.nonce, mine.nonce, p384::public_key(mine.key),
                                           transcript_with(request).digest()};
  spdm::Message message = reply(request, spdm::sign(identity_.key, response), spdm::Code::finish);
  operations_ += 3; // the secret, the share and the signature
  handshake_.schedule.emplace(*shared, handshake_.transcript);
  return message;
}

spdm::Message SpdmResponder::answer(const spdm::Finish& request) {
  const spdm::KeySchedule& schedule = *handshake_.schedule;
  if (request.confirmation != schedule.confirmation(Direction::h2d, handshake_.transcript)) {
    return refuse(spdm::Reason::wrong_confirmation);
  }
  const spdm::FinishResponse response{
      schedule.confirmation(Direction::d2h, transcript_with(request))};
  spdm::Message message = reply(request, response, spdm::Code::get_measurements);
  handshake_.session.emplace(schedule, handshake_.transcript, serial());
  return message;
}

spdm::Message SpdmResponder::answer(const spdm::Sealed<spdm::GetMeasurements>& request) {
  spdm::Session& session = *handshake_.session;
  const std::optional opened = session.open(request);
  if (!opened) {
    return refuse(spdm::Reason::wrong_tag);
  }
  const spdm::Report report{.nonce = opened->nonce,
                            .transcript = session.transcript(),
                            .serial = serial(),
                            .firmware = identity_.firmware,
                            .cc_mode = cc_on_ ? 1U : 0U,
                            .debug_mode = identity_.debug ? 1U : 0U};
  ++operations_;
  handshake_.expected.reset();
  return spdm::encode(session.seal(spdm::sign(identity_.key, report)));
}

spdm::Message SpdmResponder::refuse(spdm::Reason reason) {
  handshake_ = {};
  return spdm::encode(spdm::Error{reason});
}

} // namespace laegis

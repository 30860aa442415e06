#include "firmware/attestation/spdm_requester.h"

#include "models/base/util/errors.h"

#include <fmt/format.h>

namespace laegis {

class SpdmRequester::Attempt {
public:
  Attempt(SpdmRequester& owner, const Exchange& exchange)
      : view_(owner.view_), serial_(owner.serial_), operations_(owner.operations_),
        exchange_(exchange), mine_(owner.seed_, Direction::h2d, serial_, owner.attempts_++) {}

  Key run() {
    negotiate();
    const p384::PublicKey device = certified_key();
    spdm::Session session = finish(exchange_keys(device));
    check(fetch_report(session, device), session);
    return session.secret();
  }

private:
  [[noreturn]] static void refuse(std::string cause) {
    throw RunError({Status::integrity_failure, "attestation", std::move(cause)});
  }
  static void require(bool holds, std::string_view otherwise) {
    if (!holds) {
      refuse(std::string{otherwise});
    }
  }
  void require_serial(spdm::Serial serial, std::string_view what) const {
    if (serial != serial_) {
      refuse(fmt::format("{} is of another GPU: serial {}, not {}", what, serial, serial_));
    }
  }

  template <class Response, class Request>
  Response ask(const Request& request) {
    const spdm::Message sent = spdm::encode(request);
    const spdm::Message received = exchange_(sent);
    const std::string_view step = spdm::step_of(Request::code);
    if (const std::optional error = spdm::decode<spdm::Error>(received)) {
      refuse(fmt::format("the GPU refused {}: {}", step, spdm::describe(error->reason)));
    }
    const std::optional response = spdm::decode<Response>(received);
    if (!response) {
      refuse(fmt::format("the response to {} is malformed", step));
    }
    transcript_.add(sent);
    before_response_ = transcript_;
    transcript_.add(received);
    return *response;
  }

  template <class Body>
  bool verify(const p384::PublicKey& key, const spdm::Signed<Body>& message) {
    ++operations_;
    return spdm::is_signed_by(key, message);
  }

  void negotiate() {
    require(ask<spdm::Version>(spdm::GetVersion{spdm::version}).chosen == spdm::version,
            "the GPU chose another version of SPDM");
    const auto capabilities =
        ask<spdm::Capabilities>(spdm::GetCapabilities{spdm::all_capabilities});
    require((capabilities.present & spdm::all_capabilities) == spdm::all_capabilities,
            "the GPU lacks a capability that attestation needs");
    const auto algorithms =
        ask<spdm::Algorithms>(spdm::NegotiateAlgorithms{spdm::weak_suite | spdm::strong_suite});
    require(algorithms.chosen != spdm::weak_suite,
            "the algorithms were downgraded to the weak suite");
    require(algorithms.chosen == spdm::strong_suite, "the GPU chose a suite that was not offered");
  }

  p384::PublicKey certified_key() {
    const auto response = ask<spdm::Signed<spdm::Certificate>>(spdm::GetCertificate{0});
    const spdm::Certificate& certificate = response.body;
    require(certificate.issuer == p384::sha384(bytes_of(view_.root)),
            "the certificate comes from an unknown root");
    require(verify(view_.root, response), "the certificate's signature is wrong");
    require(std::ranges::count(view_.revoked_batches, certificate.batch) == 0,
            "the GPU's certificate is revoked");
    require_serial(certificate.serial, "the certificate");
    return certificate.key;
  }

  spdm::KeySchedule exchange_keys(const p384::PublicKey& device) {
    ++operations_;
    const auto response = ask<spdm::Signed<spdm::KeyExchangeResponse>>(
        spdm::KeyExchange{mine_.nonce, p384::public_key(mine_.key)});
    require(verify(device, response),
            "the key exchange's signature is wrong: its share or nonce is not the GPU's");
    require(response.body.requester_nonce == mine_.nonce,
            "the key exchange answers another nonce, as a replayed handshake does");
    require(response.body.transcript == before_response_.digest(),
            "the GPU signed another transcript: an earlier message was altered");
    const std::optional shared = p384::agree(mine_.key, response.body.share);
    require(shared.has_value(), "the GPU's share is not a point of P-384");
    ++operations_;
    return {*shared, transcript_};
  }

  spdm::Session finish(const spdm::KeySchedule& schedule) {
    const auto response =
        ask<spdm::FinishResponse>(spdm::Finish{schedule.confirmation(Direction::h2d, transcript_)});
    require(response.confirmation == schedule.confirmation(Direction::d2h, before_response_),
            "the GPU's HMAC is wrong");
    return {schedule, transcript_, serial_};
  }

  spdm::Report fetch_report(spdm::Session& session, const p384::PublicKey& device) {
    const auto sealed = ask<spdm::Sealed<spdm::Signed<spdm::Report>>>(
        session.seal(spdm::GetMeasurements{mine_.report_nonce}));
    // The tag would refuse these two as well, but could not say why.
    require_serial(sealed.envelope.serial, "the sealed report");
    require(sealed.envelope.session == session.envelope().session,
            "the sealed report is of another session, as a replayed one is");
    const std::optional report = session.open(sealed);
    require(report.has_value(), "the sealed report's tag is wrong");
    require(verify(device, *report), "the report's signature is wrong");
    return report->body;
  }

  void check(const spdm::Report& report, const spdm::Session& session) const {
    require_serial(report.serial, "the signed report");
    require(report.transcript == session.transcript(), "the signed report is of another session");
    require(report.nonce == mine_.report_nonce, "the signed report has a stale nonce");
    require(report.firmware == view_.reference_firmware,
            "the firmware's measurement differs from the reference");
    require(report.cc_mode == 1, "the GPU has CC off");
    require(report.debug_mode == 0, "the GPU is in debug mode");
  }

  const VerifierView& view_;
  spdm::Serial serial_;
  Count& operations_;
  const Exchange& exchange_;
  spdm::Ephemeral mine_;
  spdm::Transcript transcript_;
  spdm::Transcript before_response_; // what the latest response can vouch for
};

Key SpdmRequester::attest(const Exchange& exchange) { return Attempt{*this, exchange}.run(); }

} // namespace laegis

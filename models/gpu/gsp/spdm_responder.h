#pragma once

#include "models/sim/gpu_vendor.h"

namespace laegis {

/// The GPU's side of attestation. GET_VERSION begins a new handshake, with new randomness. It ends
/// any earlier session, and so does an error.
class SpdmResponder {
public:
  SpdmResponder(const GpuIdentity& identity, bool cc_on, const Key& seed)
      : identity_(identity), cc_on_(cc_on), seed_(seed) {}

  /// Takes any bytes, and answers bad ones with an `spdm::Error`.
  spdm::Message respond(ByteView request);

  /// There is one once the report has gone out. The driver may yet refuse that report.
  std::optional<Key> secret() const;
  /// Since construction.
  Count p384_operations() const { return operations_; }

private:
  struct Handshake {
    std::optional<spdm::Code> expected = spdm::Code::get_version; // none after the last step
    spdm::Transcript transcript{};
    std::uint32_t suite = 0;
    std::optional<spdm::KeySchedule> schedule{};
    std::optional<spdm::Session> session{};
  };

  template <class Request>
  spdm::Message handle(ByteView message);

  spdm::Message answer(const spdm::GetVersion& request);
  spdm::Message answer(const spdm::GetCapabilities& request);
  spdm::Message answer(const spdm::NegotiateAlgorithms& request);
  spdm::Message answer(const spdm::GetCertificate& request);
  spdm::Message answer(const spdm::KeyExchange& request);
  spdm::Message answer(const spdm::Finish& request);
  spdm::Message answer(const spdm::Sealed<spdm::GetMeasurements>& request);

  /// Adds both messages of a round trip to the transcript.
  template <class Request, class Response>
  spdm::Message reply(const Request& request, const Response& response, spdm::Code next);
  template <class Request>
  spdm::Transcript transcript_with(const Request& request) const;
  spdm::Message refuse(spdm::Reason reason);
  spdm::Serial serial() const { return identity_.certificate.body.serial; }

  GpuIdentity identity_;
  bool cc_on_;
  Key seed_;
  Handshake handshake_{};
  Count key_exchanges_ = 0;
  Count operations_ = 0;
};

} // namespace laegis

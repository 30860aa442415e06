#pragma once

#include "models/sim/gpu_vendor.h"

#include <functional>

namespace laegis {

/// The TD's side of attestation: the driver's handshake and the verifier's checks.
class SpdmRequester {
public:
  /// Carries a request to the GPU and returns the response. It is not trusted.
  using Exchange = std::function<spdm::Message(ByteView)>;

  SpdmRequester(VerifierView view, spdm::Serial expected, const Key& seed)
      : view_(std::move(view)), serial_(expected), seed_(seed) {}

  /// Returns the session's secret if every check passes, and otherwise ends the run as an
  /// integrity failure. Each call uses new randomness.
  Key attest(const Exchange& exchange);

  /// Since construction. It is current whenever `exchange` is called.
  Count p384_operations() const { return operations_; }

private:
  class Attempt;

  VerifierView view_;
  spdm::Serial serial_;
  Key seed_;
  Count attempts_ = 0;
  Count operations_ = 0;
};

} // namespace laegis

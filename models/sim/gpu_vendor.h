#pragma once

#include "models/abi/spdm.h"

namespace laegis {

enum class IdentityKind : std::uint8_t { genuine, unknown_root, revoked, modified_firmware, debug };

/// In the enum's order.
inline constexpr std::array<std::string_view, 5> identity_kind_names{
    "genuine", "unknown-root", "revoked", "modified-firmware", "debug"};

constexpr std::string_view name_of(IdentityKind kind) {
  return identity_kind_names.at(static_cast<std::size_t>(kind));
}

/// What one GPU holds: its fused key and certificate, and what it measured as it booted.
struct GpuIdentity {
  p384::PrivateKey key;
  spdm::Signed<spdm::Certificate> certificate;
  spdm::Digest firmware;
  bool debug;
};

/// What the vendor publishes. None of it is secret.
struct VerifierView {
  p384::PublicKey root;
  std::vector<Count> revoked_batches;
  spdm::Digest reference_firmware;
};

/// Stands for the manufacturer. It keeps no record of what it has issued, so two of one seed agree.
class GpuVendor {
public:
  explicit GpuVendor(const Key& seed);

  /// Any kind but `genuine` has just the one flaw.
  GpuIdentity issue(spdm::Serial serial, IdentityKind kind = IdentityKind::genuine) const;
  const VerifierView& verifier_view() const { return view_; }

private:
  p384::PrivateKey key_named(std::string_view label) const;
  spdm::Digest firmware_named(std::string_view label) const;

  Key seed_;
  p384::PrivateKey root_;
  VerifierView view_;
};

} // namespace laegis

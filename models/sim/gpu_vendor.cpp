#include "models/sim/gpu_vendor.h"

#include "models/base/crypto/hash.h"

#include <fmt/format.h>

namespace laegis {
namespace {

constexpr Count leaked_key_batch = 1;
constexpr Count sound_key_batch = 2;

} // namespace

GpuVendor::GpuVendor(const Key& seed)
    : seed_(seed), root_(key_named("root")),
      view_{p384::public_key(root_), {leaked_key_batch}, firmware_named("released")} {}

GpuIdentity GpuVendor::issue(spdm::Serial serial, IdentityKind kind) const {
  const bool forged = kind == IdentityKind::unknown_root;
  const p384::PrivateKey root = forged ? key_named("unknown root") : root_;
  const p384::PublicKey issuer = forged ? p384::public_key(root) : view_.root;
  const Count batch = kind == IdentityKind::revoked ? leaked_key_batch : sound_key_batch;
  // A forger's or a revoked key must not also be the genuine GPU's.
  const p384::PrivateKey key = key_named(fmt::format("device {} {} {}", serial, batch, forged));
  const spdm::Certificate certificate{serial, batch, p384::sha384(bytes_of(issuer)),
                                      p384::public_key(key)};
  return {key, spdm::sign(root, certificate),
          kind == IdentityKind::modified_firmware ? firmware_named("modified")
                                                  : view_.reference_firmware,
          kind == IdentityKind::debug};
}

p384::PrivateKey GpuVendor::key_named(std::string_view label) const {
  return p384::private_key(derive<Key>(seed_, fmt::format("vendor key {}", label)));
}

spdm::Digest GpuVendor::firmware_named(std::string_view label) const {
  return derive<spdm::Digest>(seed_, fmt::format("vendor firmware {}", label));
}

} // namespace laegis

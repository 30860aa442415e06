#include "models/gpu/gsp/spdm_endpoint.h"

#include "models/abi/spdm_mailbox.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/sim/attestation.h"

namespace laegis {
namespace {

const Choice identity{attestation::spdm_model,
                      "gpu.identity",
                      {"genuine", "unknown-root", "revoked", "modified-firmware", "debug"},
                      "What the GPU really is. Attestation refuses all but the first."};

GpuIdentity identity_of(const Context& context, spdm::Serial serial) {
  const auto kind = std::ranges::find(identity_kind_names, context.config[identity]) -
                    identity_kind_names.begin();
  return GpuVendor{context.common_secret(attestation::vendor_secret)}.issue(
      serial, static_cast<IdentityKind>(kind));
}

} // namespace

SpdmEndpoint::SpdmEndpoint(const sc_core::sc_module_name& name, Context& context, Gsp& gsp,
                           spdm::Serial serial)
    : Component(name, context),
      responder_(identity_of(context, serial), context.config[gpu_confidential],
                 context.secret("gsp")) {
  registers.add(spdm::doorbell, {}, [this](std::uint64_t address) {
    mailbox_ = HostAddr{address};
    requested_.notify();
  });
  registers.add(spdm::ready, {}, [this, &gsp](std::uint64_t /*value*/) {
    const std::optional<Key> secret = responder_.secret();
    if (!secret) {
      device_error(this->name(), "SPDM_READY was written before an exchange had ended");
    }
    gsp.install_secret(*secret);
  });
  start_thread("run", [this] { run(); });
}

void SpdmEndpoint::run() {
  for (;;) {
    while (!mailbox_) {
      wait(requested_);
    }
    const std::uint64_t address = std::exchange(mailbox_, std::nullopt).value_or(HostAddr{}).value;
    const Attributes attributes{.cargo = DmaKind::attestation};
    spdm::Mailbox request;
    catch_up_to(host.read(address, writable_bytes_of(request), global_time(), attributes).done);
    const spdm::Mailbox response{responder_.respond(request.message())};
    catch_up_to(host.write(address, bytes_of(response), global_time(), attributes));
    send_interrupt(host, spdm::response_vector, global_time());
  }
}

} // namespace laegis

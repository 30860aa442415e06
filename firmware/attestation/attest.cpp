#include "firmware/attestation/attest.h"

#include "firmware/attestation/spdm_requester.h"
#include "models/abi/spdm_mailbox.h"
#include "models/sim/attestation.h"

namespace laegis {
namespace {

const Param<Time> verification{
    attestation::spdm_model,
    "attestation.verification",
    "1.16s",
    {"0ns", "1000s"},
    "What verifying a TD and its GPUs takes besides the exchanges. The default is EnclaveX's for "
    "a TD and one H200."};

} // namespace

Key attest_gpu(Machine gpu, std::uint64_t serial) {
  Hal& hal = gpu.hal;
  const HostAddr mailbox = hal.allocate(page_size, Sharing::shared);
  const GpuVendor vendor{gpu.context.common_secret(attestation::vendor_secret)};
  SpdmRequester requester{vendor.verifier_view(), serial, gpu.context.secret("requester")};
  const Key secret = requester.attest([&](ByteView request) {
    spdm::Mailbox contents{request};
    hal.write(mailbox, bytes_of(contents));
    const Count seen = hal.interrupts(spdm::response_vector);
    hal.write(spdm::doorbell, mailbox.value);
    hal.wait_for_interrupt(spdm::response_vector, seen, WaitMode::sleep, "the GSP's SPDM response");
    hal.read(mailbox, writable_bytes_of(contents));
    ++gpu.context.progress;
    return contents.message();
  });
  hal.release(mailbox, page_size);
  hal.write(spdm::ready, 1);
  return secret;
}

Time verification_time(const Config& config) { return config[verification]; }

} // namespace laegis

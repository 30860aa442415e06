#pragma once

#include "firmware/runtime/machine.h"

namespace laegis {

/// Runs the SPDM-like exchange with the GPU that should have this serial, and then lets it have
/// keys. Returns their secret, or ends the run.
Key attest_gpu(Machine gpu, std::uint64_t serial);

/// What a remote verifier takes over a TD and its GPUs.
Time verification_time(const Config& config);

} // namespace laegis

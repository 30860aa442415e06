#pragma once

#include "models/abi/registers.h"
#include "models/abi/spdm.h"

/// How the messages of an attestation travel. These registers exist only with `attestation.model`.
namespace laegis::spdm {

inline constexpr Register doorbell{"SPDM_DOORBELL", reg::attestation_base, reg::write,
                                   "The host address of a mailbox with a request. The GSP puts its "
                                   "response there, and interrupts."};
inline constexpr Register ready{"SPDM_READY", reg::attestation_base + 0x08, reg::write,
                                "Write 1 to accept the GPU. Until then it has no keys."};
inline constexpr unsigned response_vector = 127;

/// It lies in shared memory.
struct Mailbox {
  Mailbox() = default;
  explicit Mailbox(ByteView message) : size(std::min(size_of(message), largest_message)) {
    std::ranges::copy(message.first(size.value), bytes.begin());
  }

  Message message() const {
    const ByteView used = ByteView{bytes}.first(std::min(size, largest_message).value);
    return {used.begin(), used.end()};
  }

  Bytes size;
  std::array<std::byte, largest_message.value> bytes{};
};

} // namespace laegis::spdm

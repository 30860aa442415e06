#pragma once

#include "models/base/config/former_value.h"

/// What both ends of an attestation must agree on.
namespace laegis::attestation {

inline const Choice model{
    every_model,
    "attestation.model",
    {"none", "spdm"},
    "Whether each GPU's secret is given, or agreed by an SPDM-like exchange."};
inline const FormerValue former_model{every_model, "attestation.model", "none"};
inline constexpr Model spdm_model{"attestation", "spdm"};

inline bool is_on(const Config& config) { return config[model] == "spdm"; }

/// The name of the secret from which the manufacturer's keys come.
inline constexpr std::string_view vendor_secret = "gpu vendor";

} // namespace laegis::attestation

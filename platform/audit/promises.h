#pragma once

#include "models/base/config/config.h"

namespace laegis::promises {

inline const Param<bool> unique_nonces{
    every_model, "promises.unique_nonces", true,
    "Audited: under one key, a nonce seals at most one message, and a "
    "memory's counters only rise."};
inline const Param<bool> confidentiality{
    every_model, "promises.confidentiality", true,
    "Audited: the application's plaintext never reaches shared memory or the link."};
inline const Param<bool> link_integrity{
    every_model, "promises.link_integrity", true,
    "Audited: the application's data crosses the GPU's link only under a tag."};
inline const Param<bool> sealed_commands{
    every_model, "promises.sealed_commands", true,
    "Audited: the GPU obeys only channels whose pushes it authenticates."};
inline const Param<bool> hbm_confidentiality{
    every_model, "promises.hbm_confidentiality", false,
    "Audited: gpu.memory_encryption enciphers all that kernels keep in HBM."};
inline const Param<bool> hbm_integrity{
    every_model, "promises.hbm_integrity", false,
    "Checked against gpu.memory_encryption: what is altered in HBM is detected when it is read."};

} // namespace laegis::promises

#pragma once

#include "models/base/config/parameter.h"
#include "models/sim/cpu_clock.h"

namespace laegis {

inline const Param<Count> core_count{
    every_model, "cpu.cores", "32", {"1", "1024"}, "Cores of the TD. Threads beyond these share."};
inline const Param<bool> trust_domain{
    every_model, "cpu.trust_domain", true,
    "Whether the guest is a TD: its pages are private unless shared, and MMIO pays a hypercall."};

} // namespace laegis

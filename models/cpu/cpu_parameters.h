#pragma once

#include "models/base/config/parameter.h"

namespace laegis {

inline const Param<Frequency> cpu_clock{every_model,
                                        "cpu.clock",
                                        "2.1GHz",
                                        {"1MHz", "100GHz"},
                                        "The clock of the cores and of the memory controller."};
inline const Param<Count> core_count{
    every_model, "cpu.cores", "32", {"1", "1024"}, "Cores of the TD. Threads beyond these share."};
inline const Param<bool> trust_domain{
    every_model, "cpu.trust_domain", true,
    "Whether the guest is a TD: its pages are private unless shared, and MMIO pays a hypercall."};

} // namespace laegis

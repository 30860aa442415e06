#pragma once

#include "models/base/config/parameter.h"

namespace laegis {

inline const Param<Frequency> cpu_clock{every_model,
                                        "cpu.clock",
                                        "2.1GHz",
                                        {"1MHz", "100GHz"},
                                        "The clock of the cores and of the memory controller."};

} // namespace laegis

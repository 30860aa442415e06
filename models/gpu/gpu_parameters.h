#pragma once

#include "models/base/parameter.h"

namespace laegis {

inline const Param<Frequency> gpu_clock{every_model,
                                        "gpu.clock",
                                        "1.132GHz",
                                        {"1MHz", "100GHz"},
                                        "The clock of the SMs, the GMMU and the IV cache."};
inline const Param<bool> gpu_confidential{
    every_model, "gpu.confidential", true,
    "CC mode: pushes, semaphores and fault entries cross the link sealed."};
inline const Param<Count> sm_count{
    every_model, "gpu.sm.count", "80", {"1", "1024"}, "SMs, each with a TLB of its own."};
inline const Param<Count> copy_engine_count{every_model,
                                            "gpu.copy_engine.count",
                                            "2",
                                            {"1", "16"},
                                            "Copy engines, each with a channel of its own."};

} // namespace laegis

#pragma once

#include "models/base/config/former_value.h"

namespace laegis {

inline const Param<Count> gpu_count{
    every_model, "gpu.count", "1", {"1", "8"}, "GPUs, each with a link, HBM and keys of its own."};
inline const FormerValue former_gpu_count{every_model, "gpu.count", "1"};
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
inline const Param<Count> stream_channel_count{
    every_model,
    "gpu.stream_channels",
    "8",
    {"1", "32"},
    "Channels that the application's streams share, besides the default stream's."};
inline const Param<Count> copy_engine_count{
    every_model,
    "gpu.copy_engine.count",
    "2",
    {"1", "16"},
    "Copy engines for paging, each with a channel. Explicit copies have two more."};

} // namespace laegis

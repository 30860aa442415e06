#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/memory.h"

namespace laegis {

inline const Seam<Memory, const char*, Context&> host_memory_seam{every_model, "cpu.memory", "dram",
                                                                  "The host's memory."};

inline const Param<Bytes> host_capacity{every_model,
                                        "cpu.memory.capacity",
                                        "512GiB",
                                        {"32MiB", "4TiB"},
                                        "Capacity. Only what is written takes real memory."};

} // namespace laegis

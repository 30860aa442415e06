#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/memory.h"

namespace laegis {

inline const Seam<Memory, const char*, Context&> hbm_seam{every_model, "hbm", "hbm2",
                                                          "The GPU's memory."};

inline const Param<Count> hbm_stacks{every_model,
                                     "hbm.stacks",
                                     "1",
                                     {"1", "16"},
                                     "Each stack adds its capacity and eight channels."};
inline const Param<Bytes> hbm_capacity{every_model,
                                       "hbm.capacity",
                                       "8GiB",
                                       {"2MiB", "64GiB"},
                                       "Capacity of one stack, a multiple of 2 MiB."};

/// All the stacks together.
inline Bytes hbm_size(const Config& config) {
  if (config[hbm_capacity] % block_size != 0_B) {
    config.refuse(hbm_capacity.key(), "must be a multiple of 2MiB");
  }
  return config[hbm_capacity] * config[hbm_stacks];
}

} // namespace laegis

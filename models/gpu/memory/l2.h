#pragma once

#include "models/base/config/seam.h"
#include "models/tlm/memory.h"

namespace laegis {

/// A model binds its own sockets to the HBM that it is given. It lies behind HBM's encryption, so
/// it holds what HBM does.
inline const Seam<Memory, const char*, Context&, Memory&> l2_seam{every_model, "gpu.l2", "none",
                                                                  "The GPU's shared cache."};

} // namespace laegis

#pragma once

#include "models/base/config/former_value.h"

namespace laegis {

inline const Param<Count> key_limit{
    every_model,
    "key_limit",
    "23296003999",
    {"131584", "9223372036854775807"},
    "A key for pages rotates after this much use: its bytes over 16, plus its messages. NVIDIA's "
    "driver begins to rotate at the default, which is 371 GB of pages."};
inline const FormerValue former_key_limit{every_model, "key_limit", "9223372036854775807"};

} // namespace laegis

#pragma once

#include "platform/cuda/simt/allocations.h"

#include <functional>

namespace laegis::cuda {

/// Gives the bytes at a pointer, or throws.
using ByteReader = std::function<const std::byte*(Pointer, Bytes)>;

std::string string_at(Pointer pointer, const ByteReader& read);
/// Each argument lies at its own alignment, after C's promotions.
std::string formatted(Pointer format, Pointer arguments, const ByteReader& read);

} // namespace laegis::cuda

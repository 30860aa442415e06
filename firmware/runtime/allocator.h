#pragma once

#include "models/base/config/seam.h"

namespace laegis {

/// An input is written by the host and only read by kernels. An output starts as zeros and is
/// written by kernels; so is scratch.
enum class Flow : std::uint8_t { input, output, both };

/// In a regular array, neighbouring threads touch neighbouring elements. In an irregular one, the
/// data decides which element a thread touches.
enum class Pattern : std::uint8_t { regular, irregular };

/// In timing mode only steering arrays hold data: those that addresses or branches depend on.
enum class Role : std::uint8_t { payload, steering };

/// What a workload says of an array, once and for every scheme.
struct ArrayUsage {
  Flow flow = Flow::both;
  Pattern pattern = Pattern::regular;
  Role role = Role::payload;
};
using Use = ArrayUsage; // its name in 0.1

struct Layout {
  Bytes stride; // the element's size, or that rounded up to a multiple of 16 B
  bool confidential = true;
};

/// Decides how a managed array lies in memory, as a compiler would.
class Allocator {
public:
  virtual ~Allocator() = default;
  virtual Layout lay_out(Bytes element, const ArrayUsage& use) const = 0;
};

inline const Seam<Allocator, const Config&> allocator_seam{
    every_model, "runtime.allocator", "packed", "How managed arrays are laid out."};

} // namespace laegis

#include "firmware/runtime/allocator.h"

namespace laegis {
namespace {

class PackedAllocator : public Allocator {
public:
  explicit PackedAllocator(const Config& /*config*/) {}

  Layout lay_out(Bytes element, const ArrayUsage& /*use*/) const override { return {element}; }
};

const Registered packed_allocator_registered = allocator_seam.add<PackedAllocator>(
    allocator_seam.model("packed"), "Elements side by side, and every array confidential.");

} // namespace
} // namespace laegis

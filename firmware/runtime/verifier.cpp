#include "firmware/runtime/verifier.h"

#include <fmt/format.h>

namespace laegis {

void Verifier::compare(const Chunk& chunk, ByteView found, ByteView wanted) {
  checked_ = true;
  hash_.update(found);
  if (mismatch_ || std::memcmp(found.data(), wanted.data(), found.size()) == 0) {
    return;
  }
  const Bytes differs{static_cast<Count>(std::ranges::mismatch(found, wanted).in1 - found.begin())};
  const Count index = differs / chunk.element;
  const Bytes offset = chunk.element * index;
  mismatch_ = {Status::wrong_output, "workload",
               fmt::format("{}[{}] has the bytes {}, and the reference has {}", chunk.array,
                           chunk.first + index,
                           to_hex(found.subspan(offset.value, chunk.element.value)),
                           to_hex(wanted.subspan(offset.value, chunk.element.value))),
               (chunk.address + chunk.stride * index).value};
}

} // namespace laegis

#include "firmware/runtime/verifier.h"

#include "models/base/crypto/background_sha256.h"

#include <fmt/format.h>

namespace laegis {

Verifier::Verifier(Runtime& runtime, bool real_data)
    : runtime_(runtime), real_data_(real_data), hash_(std::make_unique<BackgroundSha256>()) {}

Verifier::~Verifier() = default;

std::string Verifier::sha256() { return hash_->hex_digest(); }

void Verifier::compare(const Chunk& chunk, ByteView found, ByteView wanted) {
  checked_ = true;
  hash_->update(found);
  if (mismatch_ || std::memcmp(found.data(), wanted.data(), found.size()) == 0) {
    return;
  }
  const Bytes differs{static_cast<Count>(std::ranges::mismatch(found, wanted).in1 - found.begin())};
  const Count index = differs / chunk.element;
  // Of a large element, show only the bytes from the first that differs.
  constexpr Bytes most_shown = 64_B;
  const Bytes skipped = chunk.element > most_shown ? differs % chunk.element : 0_B;
  const Bytes offset = chunk.element * index + skipped;
  const Bytes shown = std::min(most_shown, chunk.element - skipped);
  mismatch_ = {Status::wrong_output, "workload",
               fmt::format("{}[{}] has{} the bytes {}, and the reference has {}", chunk.array,
                           chunk.first + index,
                           skipped > 0_B ? fmt::format(", from its byte {},", skipped.value) : "",
                           to_hex(found.subspan(offset.value, shown.value)),
                           to_hex(wanted.subspan(offset.value, shown.value))),
               (chunk.address + chunk.stride * index).value};
}

} // namespace laegis

#include "models/cpu/memory/withheld_ciphertext.h"

#include <utility>

namespace laegis {
namespace {

const WithheldMessage& message_of(const WithheldSeal& seal) {
  return static_cast<const WithheldMessage&>(seal);
}

} // namespace

std::shared_ptr<const WithheldSeal> WithheldCiphertext::first_in(HostAddr first, Bytes size) const {
  const auto found = segments_.upper_bound(first);
  return found != segments_.end() && found->second.first < first + size ? found->second.message
                                                                        : nullptr;
}

void WithheldCiphertext::overwrite(HostAddr first, Bytes size, const WithheldSeal* seal) {
  const HostAddr end = first + size;
  auto next = segments_.upper_bound(first);
  while (next != segments_.end() && next->second.first < end) {
    Segment& segment = next->second;
    if (segment.first < first) {
      segments_.emplace(first, segment);
    }
    if (next->first > end) {
      segment.first = end;
      break;
    }
    next = segments_.erase(next);
  }
  if (seal != nullptr) {
    segments_.emplace(end, Segment{first, message_of(*seal).shared_from_this()});
  }
}

void WithheldCiphertext::read(HostAddr first, Bytes size, const WithheldSeal* followed,
                              Time at) const {
  for (auto next = segments_.upper_bound(first);
       next != segments_.end() && next->second.first < first + size; ++next) {
    if (next->second.message.get() != followed) {
      release(*next->second.message, at);
    }
  }
}

void WithheldCiphertext::release(const WithheldSeal& seal, Time at) const {
  if (!std::exchange(message_of(seal).released, true)) {
    probe_({at, seal});
  }
}

} // namespace laegis

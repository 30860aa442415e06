#include "models/cpu/memory/withheld_ciphertext.h"

#include <utility>

namespace laegis {
namespace {

const WithheldMessage& message_of(const WithheldSeal& seal) {
  return static_cast<const WithheldMessage&>(seal);
}

} // namespace

std::shared_ptr<const WithheldSeal> WithheldCiphertext::first_in(HostAddr first, Bytes size) const {
  const auto found = stretches_.upper_bound(first);
  return found != stretches_.end() && found->second.first < first + size ? found->second.message
                                                                         : nullptr;
}

void WithheldCiphertext::overwrite(HostAddr first, Bytes size, const WithheldSeal* seal) {
  const HostAddr end = first + size;
  auto next = stretches_.upper_bound(first);
  while (next != stretches_.end() && next->second.first < end) {
    Stretch& stretch = next->second;
    if (stretch.first < first) {
      stretches_.emplace(first, stretch);
    }
    if (next->first > end) {
      stretch.first = end;
      break;
    }
    next = stretches_.erase(next);
  }
  if (seal != nullptr) {
    stretches_.emplace(end, Stretch{first, message_of(*seal).shared_from_this()});
  }
}

void WithheldCiphertext::read(HostAddr first, Bytes size, const WithheldSeal* followed,
                              Time at) const {
  for (auto next = stretches_.upper_bound(first);
       next != stretches_.end() && next->second.first < first + size; ++next) {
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

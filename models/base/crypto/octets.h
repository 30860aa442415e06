#pragma once

#include "models/base/util/bytes.h"

namespace laegis {

/// Crypto++ and TLM spell a byte `unsigned char`.
inline const unsigned char* octets(ByteView bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
inline unsigned char* writable_octets(ByteSpan bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

} // namespace laegis

#include "models/base/util/bytes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace laegis {

std::string to_hex(ByteView bytes) {
  const std::span octets{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  return fmt::format("{:02x}", fmt::join(octets, ""));
}

} // namespace laegis

#pragma once

#include <cstdint>

namespace laegis {

/// What a transfer's buffer holds. The mark travels with a page from memory to memory, so that
/// neither a driver nor an engine has to know the data mode.
enum class Content : std::uint8_t {
  bytes,
  zeros, // the buffer is all zeros; a memory need not store it
  elided // timing mode: the buffer is scratch, and stands for data that nothing depends on
};

/// Of a message whose parts are these.
constexpr Content merged(Content one, Content other) {
  if (one == Content::elided || other == Content::elided) {
    return Content::elided;
  }
  return one == other ? one : Content::bytes;
}

} // namespace laegis

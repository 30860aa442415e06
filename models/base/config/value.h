#pragma once

#include "models/base/util/units.h"

#include <string>
#include <string_view>

namespace laegis {

enum class Kind : std::uint8_t {
  flag,
  count,
  size,
  size_or_share,
  time,
  rate,
  frequency,
  cycles,
  choice,
  path,
  text
};

std::string_view name_of(Kind kind);

/// A parameter's value. Equal values have equal text, however they were spelled.
struct Value {
  std::string text;
  std::uint64_t number = 0; // in bytes, picoseconds, bytes a second, hertz or millionths
  bool is_share = false;
};

/// A file's name. One that the user wrote in a scenario or a study is relative to that file.
struct Path {
  std::string text; // empty if none was given
};

/// Words that are kept as the user typed them.
struct FreeText {
  std::string text;
};

/// Throws an InputError that gives the cause; the caller adds the place.
Value parse_value(Kind kind, std::string_view text);

/// The shortest exact spelling, such as "2.98us" or "64MiB".
std::string to_text(Bytes size);
std::string to_text(Time time);

} // namespace laegis

#include "platform/cuda/simt/device_printf.h"

#include <fmt/printf.h>

#include <cstring>

namespace laegis::cuda {
namespace {

class PackedArguments {
public:
  PackedArguments(Pointer first, const ByteReader& read) : next_(first), read_(read) {}

  template <class T>
  T take() {
    T value;
    next_ = divide_up(next_, sizeof value) * sizeof value;
    std::memcpy(&value, read_(next_, Bytes{sizeof value}), sizeof value);
    next_ += sizeof value;
    return value;
  }
  std::string take_string() {
    const auto text = take<Pointer>();
    return text != 0 ? string_at(text, read_) : "(null)";
  }

private:
  Pointer next_;
  const ByteReader& read_;
};

/// `conversion` runs from its percent sign to its letter.
std::string converted_argument(std::string conversion, PackedArguments& arguments) {
  for (std::size_t star = 0; (star = conversion.find('*')) != std::string::npos;) {
    conversion.replace(star, 1, std::to_string(arguments.take<std::int32_t>()));
  }
  const auto is_one_of = [&](std::string_view letters) {
    return letters.find(conversion.back()) != std::string_view::npos;
  };
  if (is_one_of("diouxXc")) {
    return conversion.find_first_of("lzjt") != std::string::npos
               ? fmt::sprintf(conversion, arguments.take<std::int64_t>())
               : fmt::sprintf(conversion, arguments.take<std::int32_t>());
  }
  if (is_one_of("eEfFgGaA")) {
    return fmt::sprintf(conversion, arguments.take<double>());
  }
  if (is_one_of("sp")) {
    return is_one_of("s") ? fmt::sprintf(conversion, arguments.take_string())
                          : fmt::format("{:#x}", arguments.take<Pointer>());
  }
  return conversion == "%%" ? "%" : conversion;
}

} // namespace

std::string string_at(Pointer pointer, const ByteReader& read) {
  std::string text;
  while (const char next = static_cast<char>(*read(pointer++, 1_B))) {
    text += next;
  }
  return text;
}

std::string formatted(Pointer format, Pointer arguments, const ByteReader& read) {
  const std::string pattern = string_at(format, read);
  PackedArguments packed{arguments, read};
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t letter = pattern[at] == '%'
                                   ? pattern.find_first_not_of("-+ #0123456789.*hlzjt", at + 1)
                                   : std::string::npos;
    if (letter == std::string::npos) {
      text += pattern[at];
      continue;
    }
    const std::string conversion = pattern.substr(at, letter + 1 - at);
    try {
      text += converted_argument(conversion, packed);
    } catch (const fmt::format_error&) {
      text += conversion; // as CUDA prints one that is not valid
    }
    at = letter;
  }
  return text;
}

} // namespace laegis::cuda

#include "platform/report/html/markup.h"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <cmath>

namespace laegis::report {
namespace {

bool allowed_in_xml(boost::locale::utf::code_point code) {
  return code == '\t' || code == '\n' || (code >= ' ' && code < 0xfffe) ||
         (code >= 0x10000 && code <= 0x10ffff);
}

/// Removes the first UTF-8 character of `text`, or a byte that starts none, and returns it or
/// its replacement.
std::string_view take_character(std::string_view& text) {
  const char* next = text.data();
  const bool allowed =
      allowed_in_xml(boost::locale::utf::utf_traits<char>::decode(next, next + text.size()));
  const std::string_view taken =
      text.substr(0, allowed ? static_cast<std::size_t>(next - text.data()) : 1);
  text.remove_prefix(taken.size());
  return allowed ? taken : "\uFFFD";
}

} // namespace

Markup::Markup(std::string_view text) {
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    switch (character.front()) {
    case '&': source_ += "&amp;"; break;
    case '<': source_ += "&lt;"; break;
    case '>': source_ += "&gt;"; break;
    case '"': source_ += "&quot;"; break;
    default: source_ += character;
    }
  }
}

Markup Markup::verbatim(std::string source) {
  Markup markup;
  markup.source_ = std::move(source);
  return markup;
}

Markup& Markup::operator+=(const Markup& more) {
  source_ += more.source_;
  return *this;
}

Attribute::Attribute(const char* key, double coordinate)
    : name(key), value(fmt::format("{}", std::round(coordinate * 10) / 10)) {}

Markup tag(std::string_view name, std::initializer_list<Attribute> attributes,
           const Markup& content) {
  std::string written;
  for (const Attribute& attribute : attributes) {
    written += fmt::format(R"( {}="{}")", attribute.name, attribute.value.source());
  }
  return Markup::verbatim(fmt::format("<{0}{1}>{2}</{0}>", name, written, content.source()));
}

std::size_t characters_in(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); take_character(text)) {
    ++count;
  }
  return count;
}

std::string shortened(std::string_view text, std::size_t most) {
  if (characters_in(text) <= most) {
    return std::string{text};
  }
  std::string kept;
  for (std::size_t count = 1; count < most; ++count) {
    kept += take_character(text);
  }
  return kept + "…";
}

} // namespace laegis::report

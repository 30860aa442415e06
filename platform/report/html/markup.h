#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace laegis::report {

/// A piece of HTML or SVG that is also well-formed XML. Any string becomes one only by being
/// escaped, so a name from a user's file cannot turn into markup by an oversight.
class Markup {
public:
  Markup() = default;
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view{text}) {}
  Markup(const char* text) : Markup(std::string_view{text}) {}

  /// For the program's own markup, styles and script.
  static Markup verbatim(std::string source);

  Markup& operator+=(const Markup& more);
  friend Markup operator+(Markup first, const Markup& second) { return std::move(first += second); }

  bool empty() const { return source_.empty(); }
  const std::string& source() const { return source_; }

private:
  std::string source_;
};

struct Attribute {
  Attribute(const char* key, std::string_view text) : name(key), value(text) {}
  Attribute(const char* key, double coordinate);

  const char* name;
  Markup value;
};

Markup tag(std::string_view name, std::initializer_list<Attribute> attributes,
           const Markup& content = {});
inline Markup tag(std::string_view name, const Markup& content) { return tag(name, {}, content); }

/// At most `most` characters, the last an ellipsis if any were cut.
std::string shortened(std::string_view text, std::size_t most);
std::size_t characters_in(std::string_view text);

} // namespace laegis::report

#include "platform/io/json.h"

#include <nlohmann/json.hpp>

namespace laegis {
namespace {

/// Puts each array of counts on one line. In indented JSON only their lines start with a digit.
std::string with_numbers_in_line(std::string_view indented) {
  std::string text;
  bool after_number = false;
  while (!indented.empty()) {
    const std::string_view line = indented.substr(0, indented.find('\n', 1));
    const std::string_view content = line.substr(line.find_first_not_of("\n "));
    const bool number = content.front() >= '0' && content.front() <= '9';
    text += number || after_number ? content : line;
    after_number = number;
    indented.remove_prefix(line.size());
  }
  return text;
}

} // namespace

Json json_from(std::string_view text) { return Json::parse(text); }

Json json_or_discarded(std::string_view text) { return Json::parse(text, nullptr, false); }

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_text(const Json& json) {
  return with_numbers_in_line(json.dump(2, ' ', false, Json::error_handler_t::replace)) + '\n';
}

} // namespace laegis

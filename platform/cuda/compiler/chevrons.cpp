#include "platform/cuda/compiler/chevrons.h"

namespace laegis::cuda {
namespace {

constexpr const char* blanks = " \t";

/// Where three of these end, if they start at `first` and have only blanks between them.
std::size_t end_of_three(const std::string& source, std::size_t first, char chevron) {
  std::size_t at = first;
  for (int seen = 0; seen < 3; ++seen, ++at) {
    at = seen > 0 ? source.find_first_not_of(blanks, at) : at;
    if (at >= source.size() || source[at] != chevron) {
      return 0;
    }
  }
  return at;
}

void join_three(std::string& source, std::size_t first, std::size_t end) {
  source.replace(first, end - first,
                 std::string(3, source[first]) + std::string(end - first - 3, ' '));
}

} // namespace

std::string with_joined_chevrons(std::string source) {
  for (std::size_t open = 0; (open = source.find("<<", open)) != std::string::npos; ++open) {
    const std::size_t opened = end_of_three(source, open, '<');
    const std::size_t name_end = open > 0 ? source.find_last_not_of(blanks, open - 1) + 1 : 0;
    if (opened == 0 || std::string_view{source}.substr(0, name_end).ends_with("operator")) {
      continue;
    }
    for (std::size_t close = opened;
         close < source.size() && source[close] != ';' && source[close] != '"'; ++close) {
      const std::size_t closed = end_of_three(source, close, '>');
      const std::size_t next = source.find_first_not_of(" \t\r\n", closed);
      if (closed != 0 && next != std::string::npos && source[next] == '(') {
        join_three(source, open, opened);
        join_three(source, close, closed);
        break;
      }
    }
  }
  return source;
}

} // namespace laegis::cuda

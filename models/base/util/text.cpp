#include "models/base/util/text.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace laegis {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

std::string normalised(std::string_view text) {
  return boost::to_lower_copy(boost::trim_copy(std::string{text}));
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string nearest(std::string_view word, const std::vector<std::string>& choices) {
  constexpr std::size_t longest_name = 100;
  const std::string typed = normalised(word.substr(0, longest_name));
  return *std::ranges::min_element(
      choices, {}, [&](const std::string& choice) { return edit_distance(typed, choice); });
}

std::string unknown_choice(std::string_view what, std::string_view word,
                           const std::vector<std::string>& choices) {
  return fmt::format("unknown {} '{}'; did you mean '{}'? The choices are: {}", what, word,
                     nearest(word, choices), join(choices));
}

} // namespace laegis

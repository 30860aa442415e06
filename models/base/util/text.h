#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace laegis {

/// Names and units compare without surrounding blanks and in lower case.
std::string normalised(std::string_view text);

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// The choice that is the fewest edits away from `word`. `choices` must not be empty.
std::string nearest(std::string_view word, const std::vector<std::string>& choices);

/// "unknown WHAT 'word'; did you mean 'x'? The choices are: x, y".
std::string unknown_choice(std::string_view what, std::string_view word,
                           const std::vector<std::string>& choices);

/// Of a dotted name.
inline std::string_view first_word(std::string_view name) { return name.substr(0, name.find('.')); }

} // namespace laegis

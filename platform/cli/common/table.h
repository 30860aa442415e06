#pragma once

#include <string>
#include <vector>

namespace laegis::cli {

using Row = std::vector<std::string>;

/// Rows in columns. `alignment` has an 'l' or an 'r' for each.
std::string table(const std::vector<Row>& rows, std::string_view alignment);

} // namespace laegis::cli

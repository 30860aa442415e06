#pragma once

#include <string>

namespace laegis {

/// The generated pages of docs/, as Markdown.
std::string parameter_reference();
std::string register_reference();

} // namespace laegis

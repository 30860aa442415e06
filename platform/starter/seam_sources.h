#pragma once

#include <string>
#include <vector>

namespace laegis::starter {

std::vector<std::string> seam_keys();

/// A model named "mine" that wraps `base`, and sees one kind of its calls without changing it.
std::string seam_source(const std::string& seam, const std::string& base);

} // namespace laegis::starter

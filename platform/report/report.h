#pragma once

#include <string>

namespace laegis {

struct Findings;

/// One HTML page that needs no other file and no network.
std::string html_report(const Findings& findings);

} // namespace laegis

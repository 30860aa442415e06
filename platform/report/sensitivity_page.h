#pragma once

#include "platform/io/json.h"

#include <vector>

/// What `laegis sensitivity --json` writes, for people.
namespace laegis::report {

std::string sensitivity_answer(const Json& sensitivity);
/// A heading, and a row for each value that has any effect, the largest first.
std::vector<std::vector<std::string>> sensitivity_rows(const Json& sensitivity);
/// What was done, and what was left out or failed.
std::vector<std::string> sensitivity_remarks(const Json& sensitivity);

std::string sensitivity_page(const Json& sensitivity, const std::string& title);

} // namespace laegis::report

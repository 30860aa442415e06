#pragma once

#include <string>

namespace laegis::test {

/// The exit status by which any test asks CTest to count it as skipped.
constexpr int skip_status = 77;

/// For `return skip("why");` in a test case. One that has failed still fails.
void skip(const std::string& reason);

} // namespace laegis::test

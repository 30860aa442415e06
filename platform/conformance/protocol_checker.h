#pragma once

#include <functional>

namespace laegis::conformance {

/// Calls `simulation` with every socket watched, and throws a Violation for the first call that
/// broke TLM-2.0's base protocol, whatever else came of that call.
void with_protocol_checked(const std::function<void()>& simulation);

} // namespace laegis::conformance

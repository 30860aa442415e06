#include "models/base/util/errors.h"

#include <fmt/format.h>

namespace laegis {
namespace {

std::string describe(const Failure& failure) {
  const std::string place = failure.address ? fmt::format(" at {:#x}", *failure.address) : "";
  return fmt::format("{}{}: {}", failure.component, place, failure.cause);
}

} // namespace

RunError::RunError(Failure failure)
    : std::runtime_error(describe(failure)), failure_(std::move(failure)) {}

void device_error(std::string component, std::string cause, std::optional<std::uint64_t> address) {
  throw RunError({Status::device_error, std::move(component), std::move(cause), address});
}

} // namespace laegis

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace laegis {

/// The user's input is wrong. The message names the place and the cause.
class InputError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

enum class Status : std::uint8_t {
  ok,
  wrong_output,
  integrity_failure,
  audit_failure,
  device_error,
  stalled,
  driver_error
};

constexpr std::string_view name_of(Status status) {
  constexpr std::array names{"ok",           "wrong-output", "integrity-failure", "audit-failure",
                             "device-error", "stalled",      "driver-error"};
  return names.at(static_cast<std::size_t>(status));
}

struct Failure {
  Status status;
  std::string component;
  std::string cause;
  std::optional<std::uint64_t> address{};
  std::optional<unsigned> channel{};
};

/// Thrown from any simulated thread to end the run.
class RunError : public std::runtime_error {
public:
  explicit RunError(Failure failure);
  const Failure& failure() const { return failure_; }

private:
  Failure failure_;
};

[[noreturn]] void device_error(std::string component, std::string cause,
                               std::optional<std::uint64_t> address = {});

} // namespace laegis

#pragma once

#include "models/base/util/bytes.h"
#include "models/base/util/errors.h"
#include "tests/support/catch.h"

#include <algorithm>
#include <random>
#include <vector>

namespace laegis::test {

using Buffer = std::vector<std::byte>;

inline Buffer random_bytes(Bytes size, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  Buffer bytes(size.value);
  std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random()); });
  return bytes;
}

template <Plain T>
T from_bytes(ByteView bytes) {
  T object{};
  std::ranges::copy(bytes.first(sizeof object), writable_bytes_of(object).begin());
  return object;
}

template <Plain T>
T random_object(std::uint64_t seed) {
  return from_bytes<T>(random_bytes(Bytes{sizeof(T)}, seed));
}

inline bool same(ByteView a, ByteView b) { return std::ranges::equal(a, b); }
inline bool all_zero(ByteView bytes) { return same(bytes, Buffer(bytes.size())); }

/// How `action` ends the run. The status is `ok` if it does not.
template <class Action>
Failure failure_of(Action action) {
  try {
    action();
  } catch (const RunError& error) {
    return error.failure();
  }
  return {Status::ok, "", "nothing was thrown"};
}

/// Whether `action` ends the run as a device error whose cause has `words` in it.
template <class Action>
bool is_refused(std::string_view words, Action action) {
  const Failure failure = failure_of(action);
  return failure.status == Status::device_error && contains(failure.cause, words);
}

} // namespace laegis::test

#pragma once

#include "tests/protocol/checker.h"
#include "tests/support/catch.h"

namespace laegis::test::protocol {

template <class Model>
Verdict expect_safe(const Model& model) {
  Verdict verdict = check(model);
  INFO(verdict.describe());
  CHECK(verdict.safe());
  return verdict;
}

/// The length pins the counterexample, so that a model cannot start to fail for another reason.
template <class Model>
void expect_broken(const Model& model, Property property, std::size_t steps) {
  const Verdict verdict = check(model, property);
  INFO(verdict.describe());
  CHECK(verdict.trace.size() == steps);
}

constexpr Property reuse = Property::unique_nonces;
constexpr Property wrong_content = Property::right_content;
constexpr Property rejection = Property::no_rejection;

} // namespace laegis::test::protocol

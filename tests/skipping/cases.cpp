// Not for CTest: statuses.cmake runs each of these, and looks at how it exits.

#include "tests/support/catch.h"

#include <iostream>

namespace laegis::test {
namespace {

TEST_CASE("asks") { return skip("it asks"); }

TEST_CASE("prints") { std::cout << "Skipped: it only says so\n"; }

TEST_CASE("fails and asks") {
  CHECK(false);
  return skip("too late");
}

TEST_CASE("fails 77 times") {
  for (int i = 0; i < skip_status; ++i) {
    CHECK(false);
  }
}

} // namespace
} // namespace laegis::test

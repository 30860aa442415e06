// Catch2's own status may be a count of failures, and so may happen to be the one that means
// "skipped".

#include "tests/support/skip.h"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <iostream>

namespace {
bool skipped = false;
}

void laegis::test::skip(const std::string& reason) {
  std::cout << "Skipped: " << reason << '\n';
  skipped = true;
}

int main(int argc, char* argv[]) {
  if (Catch::Session{}.run(argc, argv) != 0) {
    return 1;
  }
  return skipped ? laegis::test::skip_status : 0;
}

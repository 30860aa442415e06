#include "platform/io/child_process.h"
#include "tests/support/helpers.h"

namespace laegis::test {
namespace {

TEST_CASE("Runs that fill the cores take no second one, and a lone run does") {
  const unsigned cores = available_cores();
  const auto runs_with_a_spare = [&](std::size_t runs) {
    int found = 0;
    in_child_processes(
        runs, cores, [](std::size_t) { return BackgroundJob::has_spare_core() ? "yes" : "no"; },
        [&](std::size_t, const ChildResult& answer) { found += answer.value() == "yes" ? 1 : 0; });
    return found;
  };
  CHECK(runs_with_a_spare(cores) == 0);
  CHECK(runs_with_a_spare(1) == (cores > 1 ? 1 : 0));
}

} // namespace
} // namespace laegis::test

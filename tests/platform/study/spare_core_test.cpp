#include "platform/io/child_process.h"
#include "tests/support/helpers.h"

#include <thread>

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

TEST_CASE("Without a spare core a job waits for its finisher, and runs on that thread") {
  const auto try_job = [](std::size_t) {
    std::optional<std::thread::id> ran_on;
    BackgroundJob job;
    job.start([&] { ran_on = std::this_thread::get_id(); });
    const bool waited = !ran_on;
    job.finish();
    return waited && ran_on == std::this_thread::get_id() ? "here" : "elsewhere";
  };
  in_child_processes(
      available_cores(), available_cores(), try_job,
      [](std::size_t, const ChildResult& answer) { CHECK(answer.value() == "here"); });
}

} // namespace
} // namespace laegis::test

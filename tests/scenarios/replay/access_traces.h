#pragma once

#include "tests/platform/runs.h"

/// What the tests of `accelsim` and `page-trace` share.
namespace laegis::test::access_traces {

/// Without a prefetcher, exactly the pages that are touched move.
inline Json replay(const std::string& model, const std::string& path, const Sets& more = {}) {
  const Json result = run(Sets{"workload.model=" + model, "workload.trace=" + path, "data=timing",
                               "scheme=baseline", "driver.prefetcher.model=none"} +
                          more);
  REQUIRE(result["status"] == "ok");
  return result;
}

inline Count figure(const Json& result, const std::string& name) {
  return result.at("figures").at(name);
}

/// The program must exit with 2, write nothing, and say `expected`.
inline void check_refusal(const std::string& model, const std::string& text,
                          const std::string& expected) {
  const Folder folder;
  folder.write("t", text);
  const Folder::Exit exit =
      folder.laegis("run --json out.json --set workload.trace=t --set workload.model=" + model);
  CAPTURE(expected, exit.err);
  CHECK(exit.status == 2);
  CHECK(contains(exit.err, expected));
  CHECK(folder.files().size() == 1);
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

inline void check_under_every_scheme(const Sets& trace) {
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(trace[0], scheme);
    const Sets sets = trace + Sets{"scheme=" + scheme, "driver.memory_limit=50%"};
    const Json real = run(sets + Sets{"data=real"});
    const Json timing = run(sets + Sets{"data=timing"});
    CHECK(real["status"] == "ok");
    CHECK(real["verified"].is_null());
    CHECK(counter(real, "driver.evictions") > 0);
    CHECK(timing["time_ns"] == real["time_ns"]);
    CHECK(timing["counters"] == real["counters"]);
  }
}

} // namespace laegis::test::access_traces

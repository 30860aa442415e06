#pragma once

#include "platform/io/external_program.h"
#include "tests/platform/runs.h"
#include "tests/support/skip.h"

#include <fmt/format.h>

namespace laegis::test {

struct NeedsClang {
  NeedsClang() {
    if (!is_on_path("llvm-config-19")) {
      fmt::print("skipped: laegis cc needs clang-19 and llvm-19-dev\n");
      std::exit(skip_status);
    }
  }
};

/// A folder that has the tests' and the examples' CUDA sources, and can build and run them.
class CudaFolder : NeedsClang, public Folder {
public:
  CudaFolder() {
    for (const char* sources : {"/tests/platform/cuda/programs", "/scenarios/examples/cuda"}) {
      std::filesystem::copy(LAEGIS_SOURCE + std::string{sources}, path(""));
    }
  }

  Exit cc(const std::string& arguments) const {
    return laegis("cc " + arguments, "XDG_CACHE_HOME='" LAEGIS_TEST_CACHE "'");
  }
  void build(const std::string& name, const std::string& more = "") const {
    const Exit built = cc(fmt::format("{0}.cu {1} -o {0}", name, more));
    CAPTURE(built.err);
    REQUIRE(built.status == 0);
  }

  Json run(const std::string& program, const std::string& arguments = "", const Sets& sets = {},
           const std::string& scenario = "") const {
    std::string command = "run --json - " + scenario;
    for (const std::string& set : Sets{"workload.model=cuda", "workload.program=" + program,
                                       "workload.arguments=" + arguments} +
                                      sets) {
      command += " --set '" + set + "'";
    }
    const Exit ran = laegis(command);
    CAPTURE(ran.err);
    REQUIRE(ran.status <= 1);
    return Json::parse(ran.out);
  }
};

inline void check_passes(const Json& result) {
  CAPTURE(result.at("message").dump(), result.at("program").dump());
  CHECK(result.at("status") == "ok");
  CHECK(result.at("program").at("exit_status") == 0);
}

} // namespace laegis::test

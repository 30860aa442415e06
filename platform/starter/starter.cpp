#include "platform/starter/starter.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/scenario/scenario.h"
#include "platform/starter/seam_sources.h"

#include <fmt/format.h>

namespace laegis::starter {
namespace {

constexpr auto scenario =
    R"(# `laegis describe scenario.toml` shows every key, and `laegis describe KEY` explains one.
description = "a stencil that does not fit in the GPU's memory"
preset = "isca26"          # the paper's machine, or "h100"
scheme = "laegis-ifn"      # see `laegis list schemes`
data = "real"              # "timing" gives the same times sooner, and checks no output

[workload]
model = "2dconv"           # see `laegis list workloads`
footprint = "16MiB"

[driver]
memory_limit = "75%"       # of the footprint
)";

constexpr auto studied_scenario = R"(# What all the study's runs share.
preset = "isca26"
data = "timing"

[workload]
footprint = "8MiB"
)";

constexpr auto study = R"(description = "what LÆGIS gains as the prefetcher grows more cautious"
scenario = "scenario.toml"

# Every combination is a run. Means are over workloads and seeds; any other axis gives rows.
[axes]
"workload.model" = ["2dconv", "hotspot", "atax"]
scheme = ["baseline", "laegis-ifn", "ideal"]
"driver.prefetcher.threshold" = [1, 10, 51, 91]

# Each run's speedup is over the run that has this value, and is otherwise the same.
[baseline]
scheme = "baseline"
)";

constexpr auto cmake_lists = R"(cmake_minimum_required(VERSION 3.22)
project(mine LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(laegis REQUIRED)
add_library(mine MODULE mine.cpp)
target_link_libraries(mine PRIVATE laegis::laegis)
)";

constexpr auto workload_source = R"(#include "firmware/runtime/workload.h"

namespace {

using namespace laegis;
using Word = std::uint32_t;

const Model mine = workload_seam.model("mine");
const Param<Bytes> footprint{mine, "workload.footprint", "8MiB", {"8KiB", "64GiB"}, "Both arrays."};

constexpr Count threads = 256;

/// One thread block. It stalls at `wait` until its accesses are done, faults and all.
BlockTask square(Block& block, Array<Word> in, Array<Word> out) {
  const Count first = block.index() * threads;
  const Count count = std::min(threads, in.size - first);
  std::vector<Word> values(count);
  block.load(in.slice(first, count), values);
  co_await Block::wait();

  for (Word& value : values) {
    value *= value;
  }
  block.compute(count);
  block.store(out.slice(first, count), values);
  co_await Block::wait();
}

class Mine : public Workload {
public:
  explicit Mine(const Config& config) : size_(config[footprint].value / (2 * sizeof(Word))) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto in = runtime.allocate<Word>(size_);
    const auto out = runtime.allocate<Word>(size_);
    const RandomStream random = runtime.random("input");
    const auto input = [&](Count i) { return static_cast<Word>(random.word(i)); };
    runtime.fill(in, input);

    runtime.launch({.name = "square",
                    .blocks = divide_up(size_, threads),
                    .threads_per_block = threads,
                    .body = [=](Block& block) { return square(block, in, out); },
                    .arguments = {in.base, out.base}});
    runtime.synchronize();

    verifier.check("out", out, [&](Count i) { return input(i) * input(i); });
  }

private:
  Count size_;
};

const Registered registered = workload_seam.add<Mine>(mine, "Squares each element of an array.");

} // namespace
)";

Project plugin(const std::string& seam, const std::string& source) {
  const std::string own_scenario = fmt::format("plugins = [\"build/libmine.so\"]\n"
                                               "scheme = \"laegis-ifn\"\n"
                                               "\"{}\" = \"mine\"\n"
                                               "\"workload.footprint\" = \"8MiB\"\n",
                                               model_key(seam));
  return {{{"CMakeLists.txt", cmake_lists}, {"mine.cpp", source}, {"scenario.toml", own_scenario}},
          {"cmake -S . -B build && cmake --build build", "laegis run scenario.toml",
           "laegis conform scenario.toml"}};
}

} // namespace

std::vector<std::string> kinds() {
  std::vector<std::string> all = seam_keys();
  all.insert(all.begin(), {"scenario", "study", "workload"});
  return all;
}

Project project_for(const std::string& kind) {
  const std::vector<std::string> all = kinds();
  const auto found = std::ranges::find_if(all, [&](const std::string& each) {
    return normalised(kind) == each || normalised(kind) == model_key(each);
  });
  if (found == all.end()) {
    throw InputError(unknown_choice("kind", kind, all));
  }
  if (*found == "scenario") {
    return {{{"scenario.toml", scenario}},
            {"laegis run scenario.toml", "laegis compare scenario.toml --html report.html"}};
  }
  if (*found == "study") {
    return {{{"scenario.toml", studied_scenario}, {"study.toml", study}},
            {"laegis sweep study.toml --out results"}};
  }
  if (*found == "workload") {
    return plugin(*found, workload_source);
  }
  const Config stock = Scenario{}.resolve().config;
  return plugin(*found, seam_source(*found, stock.entry(model_key(*found)).value.text));
}

} // namespace laegis::starter

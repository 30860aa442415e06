#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets little{"data=timing", "workload.model=triad", "workload.footprint=1MiB"};

std::string warnings_in(const Json& result) {
  return result.value("warnings", Json::array()).dump();
}

TEST_CASE("A preset or a scheme with a base is that base but for its own keys") {
  const Folder folder;
  folder.write("under/first.toml", "base = 'H100'\ncpu.cores = 4\npcie.lanes = 4\n");
  folder.write("under/second.toml", "base = 'first.toml'\npcie.lanes = 8\n");
  const std::string preset = folder.write("mine.toml", "base = 'under/second.toml'\n");
  const std::string scheme =
      folder.write("scheme.toml", "base = 'laegis-ifn'\ndriver.preencrypt.helpers = 2\n");
  const Json derived = run(little + Sets{"preset=" + preset, "scheme=" + scheme});
  const Json direct = run(
      little + Sets{"preset=h100", "cpu.cores=4", "pcie.lanes=8", "driver.preencrypt.helpers=2"});
  CHECK(differences(direct, derived).size() == 2); // the two names
  CHECK_FALSE(derived.contains("warnings"));
}

TEST_CASE("A wrong base is refused where it is named") {
  const Folder folder;
  folder.write("a.toml", "base = 'b.toml'\n");
  folder.write("b.toml", "\nbase = 'a.toml'\n");
  folder.write("c.toml", "base = 'h101'\n");
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"--set preset=a.toml", "base: the bases form a circle"},
           {"--set preset=c.toml", "c.toml:1: base: unknown preset 'h101'; did you mean 'h100'?"},
           {"--set scheme=c.toml", "c.toml:1: base: unknown scheme"},
           {"c.toml", "c.toml:1: base: only a preset or a scheme has a base"}}) {
    const Folder::Exit exit = folder.laegis("run " + arguments);
    CAPTURE(exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
  }
}

TEST_CASE("A preset that rests on no shipped one is warned of the fitted values that it lacks") {
  const Folder folder;
  const std::string bare = folder.write("bare.toml", "driver.wakeup_delay = '70us'\n");
  for (const std::string& preset : {bare, folder.write("over.toml", "base = 'bare.toml'\n")}) {
    const std::string warnings = warnings_in(run(little + Sets{"preset=" + preset}));
    CHECK(contains(warnings, "driver.batch_preparation"));
    CHECK_FALSE(contains(warnings, "driver.wakeup_delay"));
    const std::string stored =
        folder.write("result.json", run(little + Sets{"preset=" + preset}).dump());
    CHECK(warnings_in(run({}, stored)) == warnings);
  }
}

TEST_CASE(
    "A key that is called unused leaves the run as it was and one that is used is not called so") {
  const std::vector<std::tuple<std::string, std::string, bool>> trials{
      {"plain", "cpu.cipher.page_call=9us", false},
      {"baseline", "cpu.cipher.page_call=9us", true},
      {"baseline", "gpu.iv_cache.latency=900cycles", false},
      {"laegis-ifn", "gpu.iv_cache.latency=900cycles", true},
      {"baseline", "cpu.cipher.user_rate=1GB/s", false},
      {"baseline", "driver.eviction.model=random", false},
      {"baseline", "driver.preencrypt.helpers=2", false},
      {"ideal", "gpu.copy_engine.aes_rate=1GB/s", false},
      {"baseline", "gpu.copy_engine.aes_rate=1GB/s", true},
      {"baseline", "gpu.remote.requests=1", false},
      {"baseline", "driver.batch_size=2", true}};
  for (const auto& [scheme, set, has_effect] : trials) {
    const Sets sets = little + Sets{"scheme=" + scheme};
    const Json result = run(sets + Sets{set});
    CAPTURE(scheme, set);
    CHECK((result.at("time_ns") != run(sets).at("time_ns")) == has_effect);
    CHECK(contains(warnings_in(result),
                   set.substr(0, set.find('=')) + " was set, but had no effect") != has_effect);
  }
}

TEST_CASE("A comparison warns of a key only if no scheme uses it and a repeat never does") {
  const Folder folder;
  const std::string options = " --set data=timing --set workload.footprint=1MiB --set ";
  CHECK(folder.laegis("compare" + options + "cpu.cipher.page_call=9us").err.empty());
  CHECK(folder.laegis("compare" + options + "gpu.remote.requests=1").err ==
        "warning: 4 of 4 runs: gpu.remote.requests was set, but had no effect: no kernel reached "
        "host memory\n");
  CHECK(contains(folder.laegis("run --json r.json" + options + "gpu.remote.requests=1").err,
                 "no effect"));
  CHECK(folder.laegis("run r.json").err.empty());

  folder.write("study.toml",
               "[axes]\ndriver.memory_limit = ['1GiB', '2GiB']\ndriver.batch_size = [2, 64]\n");
  const std::string err = folder.laegis("sweep study.toml --out out" + options + "seed=1").err;
  CHECK(contains(err, "the axis driver.memory_limit changed no run's time"));
  CHECK_FALSE(contains(err, "batch_size"));
}

} // namespace
} // namespace laegis::test

#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

struct Refusal {
  std::string input;
  std::string message;
};

void check_refused(const Folder& folder, const std::string& arguments, const std::string& message) {
  const Folder::Exit exit = folder.laegis(arguments);
  CAPTURE(arguments, message, exit.err);
  CHECK(exit.status == 2);
  CHECK(contains(exit.err, message));
  CHECK(exit.out.empty());
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    all += text;
  }
  return all;
}

TEST_CASE("a bad scenario is refused with file and line and cause") {
  const std::vector<Refusal> refusals{
      {"\n[driver]\nbatch_sise = 4",
       "s.toml:3: driver.batch_sise: unknown key; did you mean 'driver.batch_size'?"},
      {"batch_size = 4", "s.toml:1: batch_size: unknown key; did you mean 'driver.batch_size'?"},
      {"workload = 'gemm'", "s.toml:1: workload: unknown key; did you mean 'workload.model'?"},
      {"[workload]\nmodel = 'gem'",
       "s.toml:2: workload.model: unknown model 'gem'; did you mean 'gemm'?"},
      {"scheme = 'basline'",
       "s.toml:1: scheme: unknown scheme 'basline'; did you mean 'baseline'?"},
      {"preset = 'isca'", "s.toml:1: preset: unknown preset 'isca'"},
      {"driver.batch_size = '128'", "s.toml:1: driver.batch_size: expected a whole number"},
      {"driver.batch_size = 1.5", "'1.5' is not a whole number"},
      {"driver.batch_size = [1]", "s.toml:1: driver.batch_size: expected one value"},
      {"driver.batch_size = 0", "0 is outside the range 1 to 65536"},
      {"driver.batch_size = -1", "'-1' is negative"},
      {"driver.batch_size = 99999999999999999999", "s.toml:1: "},
      {"workload.footprint = 64", "'64' needs a unit"},
      {"workload.footprint = '64us'", "'64us' has the wrong unit"},
      {"workload.footprint = '1,5MiB'", "has a comma"},
      {"workload.footprint = '1e30GiB'", "is too large"},
      {"workload.footprint = '1TiB'", "outside the range 64KiB to 400GiB"},
      {"driver.memory_limit = '0%'", "s.toml:1: driver.memory_limit: 0% is outside the range"},
      {"\nhbm.capacity = '8MiB'",
       "s.toml:2: hbm.capacity: the IV Bank, the page tables and two chunks need"},
      {"hbm.capacity = '33MiB'", "must be a multiple of 2MiB"},
      {"cpu.memory.capacity = '32MiB'", "s.toml:1: cpu.memory.capacity: is too small"},
      {"cpu.cipher.page_call = '1us'", "s.toml:1: cpu.cipher.page_call: at 2.5GB/s, 4 KiB take"},
      {"cpu.cipher.bulk_rate = '1GB/s'",
       "s.toml:1: cpu.cipher.bulk_rate: at 1GB/s, 4 KiB take 4.096us"},
      {"[axes]\nseed = [1]", "this is a study"},
      {"driver.transfer.model = 'free'", "needs a transfer that can seal pages out of order"},
      {"workload.rounds = 2", "s.toml:1: workload.rounds: workload.model is '2dconv'"},
      {"seed = 1\nSeed = 2", "is also set at s.toml:"},
      {"[driver\n", "s.toml:1: "},
      {"", "s.toml: the file is empty"},
      {"# nothing\n", "s.toml: the file sets nothing"},
      {repeated("#\n", 200'000), "larger than the limit of 256KiB"},
      {"a.b.c.d.e.f.g.h.i = 1", "keys may nest at most 8 deep"},
      {repeated("a.", 50'000) + "a = 1", "s.toml:1: a line may have at most 100 dots"},
      {"a = " + repeated("[", 50'000), "s.toml:1: "},
      {"[[inject]]\nkind = 'flop'",
       "s.toml:2: inject.kind: unknown kind 'flop'; did you mean 'flip'?"},
      {"[[inject]]\nkind = 'flip'\nnth = 1", "s.toml:1: inject: an injection needs one target"},
      {"data = 'timing'\n[[inject]]\nkind = 'flip'\ntarget = 'h2d'\nnth = 1",
       "s.toml:1: data: must be real"}};
  const Folder folder;
  for (const auto& [text, message] : refusals) {
    folder.write("s.toml", text);
    check_refused(folder, "run s.toml --json r.json", message);
    CHECK(folder.files() == std::vector<std::string>{"s.toml"});
  }
}

TEST_CASE("a bad result file is refused with its cause") {
  const std::vector<Refusal> refusals{
      {"{\n\"format\": 1,", "r.json: parse error at line 2"},
      {"[1]", "r.json: this is not a result"},
      {R"({"format": 2, "config": {}})", "the result has format 2"},
      {R"({"reference": "a", "runs": {}})", "this is a comparison"},
      {R"({"format": 1, "config": {"seed": []}})", "r.json: seed: expected one value"},
      {R"({"format": 1, "config": {"sead": 1}})", "did you mean 'seed'?"},
      {repeated("[", 100'000), "nests at most 16 deep"}};
  const Folder folder;
  for (const auto& [text, message] : refusals) {
    folder.write("r.json", text);
    check_refused(folder, "run r.json", message);
  }
}

TEST_CASE("a result with thousands of inputs opens, and each is checked") {
  const Folder folder;
  Json result = run({"workload.model=triad", "workload.footprint=64KiB"});
  const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  const Json input{{"kind", "trace"}, {"path", folder.write("kernel", "abc")}, {"sha256", abc}};
  result["inputs"] = std::vector(10'000, input);
  folder.write("r.json", result.dump());
  CHECK(folder.laegis("run r.json").status == 0);

  result["inputs"].back()["path"] = folder.write("last", "abd");
  folder.write("r.json", result.dump());
  check_refused(folder, "run r.json",
                "last: the result was made from this file, which has changed");
}

TEST_CASE("a bad command line is refused before anything runs") {
  const std::string endless = " --set workload.model=gemm --set workload.n=20000";
  const std::vector<Refusal> refusals{
      {"", "laegis compare"},
      {"rum", "did you mean 'run'?"},
      {"run --jsn x", "unrecognised option '--jsn'"},
      {"run a.toml b.toml", "too many"},
      {"run missing.toml", "missing.toml: cannot read: No such file"},
      {"run ./", "cannot read: Is a directory"},
      {"run dmo", "did you mean 'demo'?"},
      {"run --set seed", "expected KEY=VALUE"},
      {"run --set seed=x", "--set: seed: 'x' is not a whole number"},
      {"run --json nowhere/r.json" + endless, "nowhere/r.json: cannot write: No such file"},
      {"run --json ." + endless, "it is a folder"},
      {"run --json - --trace -", "--json is the same file"},
      {"run s.toml --json ./s.toml", "the input is the same file"},
      {"run --capture c --set data=timing", "must be real for --capture"},
      {"compare --schemes ideal,ideal", "ideal is named twice"},
      {"compare --set hbm.capacity=8MiB", "two chunks need"},
      {"list scheme", "did you mean 'schemes'?"}};
  const Folder folder;
  folder.write("s.toml", "seed = 1");
  for (const auto& [arguments, message] : refusals) {
    check_refused(folder, arguments, message);
    CHECK(folder.files() == std::vector<std::string>{"s.toml"});
  }
}

TEST_CASE("a scenario as people save and spell it gives the result of a clean one") {
  const Folder folder;
  const auto result_of = [&](const std::string& text) {
    folder.write("s.toml", text);
    return folder.laegis("run s.toml --json -").out;
  };
  const std::string clean = result_of("scheme = 'baseline'\n[workload]\nmodel = 'triad'\n"
                                      "footprint = '1MiB'\n[cpu]\nthread_switch = '3us'\n");
  REQUIRE(Json::parse(clean)["config"]["cpu.thread_switch"] == "3us");
  CHECK(result_of("\xEF\xBB\xBFscheme = 'baseline'\r\n\r\n[workload]\r\nmodel = 'triad'\r\n"
                  "footprint = '1MiB'\r\n[cpu]\r\nthread_switch = '3us'") == clean);
  CHECK(result_of("Scheme = 'Baseline'\n[Workload]\nModel = 'TRIAD'\nfootprint = '1 mib'\n"
                  "[CPU]\nthread_switch = '3\u00b5s'\n") == clean);
  CHECK(result_of("scheme = ' baseline '\nworkload = {model = 'triad', footprint = '1024 KiB'}\n"
                  "\"cpu.thread_switch\" = '3000ns'\n") == clean);

  folder.write("r.json", "\xEF\xBB\xBF" + clean);
  CHECK(folder.laegis("run r.json --json -").out == clean);
}

} // namespace
} // namespace laegis::test

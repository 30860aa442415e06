#include "platform/study/parallel.h"
#include "tests/platform/runs.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

namespace laegis::test {
namespace {

namespace fs = std::filesystem;
using Record = std::map<std::string, std::string>;

const std::string tiny = "[set]\ndata = 'timing'\nworkload.footprint = '1MiB'\n";
const std::string two_schemes =
    "[axes]\nscheme = ['baseline', 'ideal']\n[baseline]\nscheme = 'baseline'\n";
// The second run takes minutes.
const std::string one_slow =
    "[set]\nworkload.model = 'gemm'\n[axes]\nworkload.n = [64, 4096, 128]\n";

/// RFC 4180, by the header's names.
std::vector<Record> csv(const std::string& text) {
  std::vector<std::vector<std::string>> rows{{""}};
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !(quoted && text[i + 1] == '"')) {
      quoted = !quoted;
    } else if (text[i] == ',' && !quoted) {
      rows.back().emplace_back();
    } else if (text[i] == '\n' && !quoted) {
      rows.push_back({""});
    } else {
      rows.back().back() += text[i] == '"' ? text[i++] : text[i];
    }
  }
  std::vector<Record> records;
  for (std::size_t row = 1; row + 1 < rows.size(); ++row) {
    REQUIRE(rows[row].size() == rows[0].size());
    Record& record = records.emplace_back();
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
      record[rows[0][column]] = rows[row][column];
    }
  }
  return records;
}

double number(const Record& record, const std::string& column) {
  return std::stod(record.at(column));
}

std::vector<std::string> results_in(const Folder& folder) {
  std::vector<std::string> names;
  for (const fs::path& path : fs::directory_iterator{folder.path("out")}) {
    if (path.extension() == ".json") {
      names.push_back("out/" + path.filename().string());
    }
  }
  std::ranges::sort(names);
  return names;
}

Folder::Exit sweep(const Folder& folder, const std::string& study, const std::string& options = "",
                   const std::string& prefix = "") {
  folder.write("study.toml", study);
  return folder.laegis("sweep study.toml --out out " + options, prefix);
}

TEST_CASE("a sweep measures each case against the baseline with the other axes matched") {
  const Folder folder;
  const Folder::Exit exit = sweep(folder, tiny + R"(
    [axes]
    "workload.model" = ["triad", "2dconv"]
    driver.batch_size = [64]
    [[case]]
    name = "Ours"
    set = { scheme = "ideal" }
    reference = { geomean = 2.74, max = 5 }
    [[case]]
    name = "Base"
    set = { scheme = "baseline" }
    [baseline]
    case = "base")");
  REQUIRE(exit.status == 0);
  CHECK(folder.read("out/results.csv")
            .starts_with("case,workload.model,driver.batch_size,status,time_ns,speedup,"));
  const std::vector<Record> runs = csv(folder.read("out/results.csv"));
  REQUIRE(runs.size() == 4);
  const double triad = number(runs[2], "time_ns") / number(runs[0], "time_ns");
  const double conv = number(runs[3], "time_ns") / number(runs[1], "time_ns");
  CHECK(number(runs[0], "speedup") == Approx(triad));
  CHECK(number(runs[1], "speedup") == Approx(conv));

  const Record ours = csv(folder.read("out/summary.csv")).at(0);
  CHECK(number(ours, "geomean") == Approx(std::sqrt(triad * conv)));
  CHECK(number(ours, "max") == Approx(std::max(triad, conv)));
  CHECK(ours.at("reference_geomean") == "2.74");
  CHECK(ours.at("reference_max") == "5");
  CHECK(ours.at("interval").empty());
  CHECK(contains(exit.out, fmt::format("{:.2f}x      2.74x", std::sqrt(triad * conv))));

  const Json alone = run({"data=timing", "workload.footprint=1MiB", "workload.model=triad",
                          "driver.batch_size=64", "scheme=ideal"});
  CHECK(folder.read(results_in(folder).at(3)) == to_text(alone));
  CHECK(number(runs[0], "driver.faults") == alone["counters"]["driver.faults"]);
  CHECK(number(runs[0], "breakdown_ns.link") == alone["breakdown_ns"]["link"]);
  CHECK(number(runs[0], "four_parts.klr") == alone["four_parts"]["klr"]);

  fs::remove(folder.path("study.toml"));
  CHECK(folder.laegis("report out --html -").out == folder.read("out/report.html"));
}

TEST_CASE("seeds give a mean and a 95% interval and rows come from the baseline's axis") {
  const Folder folder;
  REQUIRE(sweep(folder, "[set]\ndata = 'timing'\nworkload = {model = 'bfs', footprint = '4MiB'}\n"
                        "[axes]\nscheme = ['baseline', 'ideal']\nseed = [1, 2, 3]\n"
                        "[baseline]\nscheme = 'baseline'\n")
              .status == 0);
  const std::vector<Record> runs = csv(folder.read("out/results.csv"));
  const double a = number(runs.at(3), "speedup");
  const double b = number(runs.at(4), "speedup");
  const double c = number(runs.at(5), "speedup");
  REQUIRE(a != b);
  const double variance = ((a - b) * (a - b) + (b - c) * (b - c) + (a - c) * (a - c)) / 6;
  const double interval = 4.302653 * std::sqrt(variance / 3); // t for two degrees of freedom

  const Record ideal = csv(folder.read("out/summary.csv")).at(1);
  CHECK(ideal.at("case") == "ideal");
  CHECK(number(ideal, "geomean") == Approx((a + b + c) / 3));
  CHECK(number(ideal, "interval") == Approx(interval));
  CHECK(number(csv(folder.read("out/seeds.csv")).at(1), "speedup_interval") == Approx(interval));
}

TEST_CASE("a bad study is refused with its line and nothing is written") {
  const std::string seeds = "[axes]\nseed = [1, 2]\n";
  std::string huge = "[axes]\n";
  for (int i = 0; i < 70; ++i) { // 2 to the 70th would overflow
    huge += fmt::format("key{} = [1, 2]\n", i);
  }
  const std::vector<std::pair<std::string, std::string>> studies{
      {"description = 'only'", "study.toml: a study needs [axes]"},
      {"[axis]\nseed = [1]", ":1: axis: unknown key 'axis'; did you mean 'axes'?"},
      {"[axes]\nseed = 1", ":2: seed: an axis is a list"},
      {"[axes]\nseed = []", ":2: seed: an axis is a list"},
      {"[axes]\nseed = [1,\n[2]]", ":3: seed: expected one value"},
      {"[axes]\nsead = [1]", ":2: sead: unknown key; did you mean 'seed'?"},
      {"[axes]\ndriver.batch_size = [64,\n0]", ":3: driver.batch_size: 0 is outside the range"},
      {"[axes]\nworkload.footprint = ['1MiB', '1024 kib']", "'1024 kib' is on the axis twice"},
      {"[axes]\nhbm.capacity = ['1GiB',\n'1025MiB']", ":3: hbm.capacity: must be a multiple"},
      {huge, ":18: key16: this axis takes the study past the limit of 100000 runs"},
      {"scenario = 'none.toml'\n" + seeds, ":1: scenario: none.toml: cannot read"},
      {"[case]\nname = 'a'", ":1: case: a study starts each case with [[case]]"},
      {"[[case]]\nset.seed = 1", ":1: case: a case needs a name"},
      {"[[case]]\nname = 'a'\n[[case]]\nname = 'A'", ":3: case: 'A' also names the case at"},
      {"[[case]]\nname = 'a'\nreference.max = nan", ":3: max: expected a speedup"},
      {seeds + "[[case]]\nname = 'a'\nset.seed = 3", ":2: seed: the case 'a' also sets this key"},
      {seeds + "[baseline]\nseed = 3", ":4: seed: unknown baseline '3'"},
      {seeds + "[baseline]\nscheme = 'ideal'", ":4: scheme: unknown axis"},
      {seeds + "[baseline]\ncase = 'a'", ":4: case: the study has no [[case]]"},
      {"[set]\nworkload.hint = 'none'\n" + seeds, ":2: workload.hint: workload.model is '2dconv'"},
      {"[set]\ndriver.transfer.model = 'free'\n" + two_schemes,
       ":2: driver.transfer.model: the schemes differ"}};
  for (const auto& [study, message] : studies) {
    const Folder folder;
    const Folder::Exit exit = sweep(folder, study);
    CAPTURE(study, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
    CHECK(folder.files() == std::vector<std::string>{"study.toml"});
  }
}

TEST_CASE("sweep and report refuse bad usage") {
  const Folder folder;
  folder.write("s.toml", tiny + "[[case]]\nname = 'a'\nset.seed = 1\n");
  folder.write("theirs/results.csv", "mine");
  folder.write("broken/study.manifest", "{}");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"sweep s.toml", "--out DIR"},
           {"sweep nothing --out out", "unknown study 'nothing'"},
           {"sweep s.toml --out out -j 0", "-j: 0 is outside the range"},
           {"sweep s.toml --out out --set seed=2", "the case 'a' also sets this key"},
           {"sweep s.toml --out s.toml", "cannot make the folder"},
           {"sweep s.toml --out theirs", "no sweep wrote this"},
           {"report theirs", "--html FILE"},
           {"report theirs --html a.html", "not the folder of a sweep"},
           {"report broken --html a.html", "not a sweep's manifest"}}) {
    const Folder::Exit exit = folder.laegis(arguments);
    CAPTURE(arguments, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
  }
  CHECK(folder.files() == std::vector<std::string>{"broken", "s.toml", "theirs"});
  CHECK(folder.read("theirs/results.csv") == "mine");
}

TEST_CASE("a study finds files beside it and ignores a BOM and CRLF and letter case") {
  const Folder folder;
  folder.write("in/base.toml", "data = 'timing'\nworkload.footprint = '1MiB'\n");
  folder.write("in/mine.toml", "driver.transfer.model = 'free'\n");
  folder.write("in/s.toml", "\xEF\xBB\xBFScenario = 'base.toml'\r\n[Axes]\r\n"
                            "SCHEME = ['Baseline', 'mine.toml']\r\nseed = [1, 2]\r\n"
                            "[Baseline]\r\nscheme = 'BASELINE'\r\n");
  REQUIRE(folder.laegis("sweep in/s.toml --out out --set seed=7").status == 0);
  const std::vector<Record> runs = csv(folder.read("out/results.csv"));
  REQUIRE(runs.size() == 2);
  CHECK(runs[1].at("seed") == "7");
  CHECK(number(runs[1], "speedup") > 1);
}

TEST_CASE("keys of a model that a case replaces are dropped with one note") {
  const Folder folder;
  const Folder::Exit exit = sweep(folder, tiny + R"(workload.hint = "none"
    [axes]
    driver.prefetcher.threshold = [1, 51]
    [[case]]
    name = "default"
    [[case]]
    name = "other"
    set = { workload.model = "pingpong", driver.prefetcher.model = "none" })");
  CAPTURE(exit.err);
  CHECK(exit.status == 0);
  for (const char* note : {"workload.hint is dropped", "threshold is dropped"}) {
    CHECK(contains(exit.err, note));
    CHECK(exit.err.find(note) == exit.err.rfind(note));
  }
}

TEST_CASE("names stay text in CSV and stay inside the folder") {
  const Folder folder;
  REQUIRE(sweep(folder, tiny + R"(
    [[case]]
    name = "=1+\"a\",\nb"
    [[case]]
    name = "../../up"
    [[case]]
    name = "..?..?up"
    set.seed = 2)")
              .status == 0);
  for (const char* table : {"out/results.csv", "out/summary.csv"}) {
    CHECK(csv(folder.read(table)).at(0).at("case") == "'=1+\"a\",\nb");
    CHECK(csv(folder.read(table)).at(1).at("case") == "../../up");
  }
  CHECK(results_in(folder).size() == 3);
}

TEST_CASE("a rerun does only what is missing or changed") {
  const Folder folder;
  REQUIRE(sweep(folder, tiny + two_schemes).status == 0);
  const std::string table = folder.read("out/results.csv");
  const std::string first = results_in(folder).at(0);
  folder.write("out/notes.json", "mine");
  CHECK(contains(sweep(folder, tiny + two_schemes).err, "0 to do, 2 already done"));

  Json result = Json::parse(folder.read(first));
  folder.write(first, folder.read(first).substr(0, 100));
  CHECK(contains(sweep(folder, tiny + two_schemes).err, "1 to do"));
  CHECK(folder.read("out/results.csv") == table);

  result["inputs"].push_back( // the SHA-256 of "abc", from FIPS 180
      {{"path", folder.write("trace", "abc")},
       {"sha256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}});
  folder.write(first, result.dump());
  CHECK(contains(sweep(folder, tiny + two_schemes).err, "0 to do"));
  folder.write("trace", "abd");
  CHECK(contains(sweep(folder, tiny + two_schemes).err, "1 to do"));

  CHECK(contains(sweep(folder, tiny + two_schemes, "--set driver.batch_size=8").err, "2 to do"));
  CHECK(results_in(folder).size() == 3);
  CHECK(sweep(folder, tiny + "[axes]\nscheme = ['plain']\n").status == 0);
  CHECK(csv(folder.read("out/results.csv")).size() == 1);
  CHECK(folder.read("out/notes.json") == "mine");
}

TEST_CASE("a changed program or library or injection is run again") {
  const Folder folder;
  const std::string study = "scenario = 'attack.toml'\n[axes]\nworkload.footprint = ['1MiB']\n";
  const std::string attack = "expect = 'integrity-failure'\n"
                             "[[inject]]\nkind = 'flip'\ntarget = 'h2d'\nnth = ";
  folder.write("attack.toml", attack + "1");
  REQUIRE(sweep(folder, study).status == 0);
  folder.write("attack.toml", attack + "2");
  CHECK(contains(sweep(folder, study).err, "1 to do"));

  folder.write("copies.sh", R"(cp "$1" "${1%/*}"/liblaegis.so.* . && shift
    export LD_LIBRARY_PATH=$PWD
    ./laegis "$@" && echo >>$(ls liblaegis.so.*) && ./laegis "$@" &&
    echo >>laegis && ./laegis "$@")");
  CHECK(sweep(folder, study, "", "sh copies.sh").err ==
        "runs: 0 to do, 1 already done\nruns: 1 to do, 0 already done\n"
        "runs: 1 to do, 0 already done\n");
}

TEST_CASE("a run that crashes is recorded and does not stop the others") {
  const Folder folder;
  const Folder::Exit exit = sweep(folder, one_slow + "[baseline]\nworkload.n = 64\n", "-j 1",
                                  "ulimit -c 0 && ulimit -t 2 &&");
  CHECK(exit.status == 1);
  CHECK(contains(exit.err, "4096: a run was ended by a signal"));
  const std::vector<Record> runs = csv(folder.read("out/results.csv"));
  CHECK(runs.at(1).at("status") == "failed");
  CHECK(runs.at(2).at("status") == "ok");
  CHECK(csv(folder.read("out/summary.csv")).at(1).at("geomean").empty());
  CHECK(contains(folder.laegis("report out --html a.html").err, "ended by a signal"));
}

TEST_CASE("a status that is not the expected one fails the sweep each time") {
  const Folder folder;
  for (const char* runs : {"2 to do", "0 to do"}) {
    const Folder::Exit exit = sweep(folder, tiny + "[axes]\nexpect = ['stalled', 'ok']\n");
    CHECK(exit.status == 1);
    CHECK(contains(exit.err, runs));
    CHECK(contains(exit.err, "1 of 2 runs did not end as expected"));
  }
}

TEST_CASE("a sweep keeps others out and a signal stops its runs and keeps its results") {
  const Folder folder;
  // `cat` ends only when the sweep and all its children have.
  folder.write("stop.sh", R"(
    { "$@" & echo $! >pid; } | cat &
    until ls out/64_*.json >/dev/null 2>&1; do sleep 0.05; done
    "$@"; echo "second: $?"
    kill $(cat pid); wait)");
  const Folder::Exit exit = sweep(folder, one_slow, "-j 1", "timeout 60 sh stop.sh");
  CHECK(exit.status == 0);
  CHECK(contains(exit.out, "second: 2"));
  CHECK(contains(exit.err, "another sweep is writing"));
  CHECK(contains(sweep(folder, one_slow, "--set workload.n=64").err, "0 to do, 1 already done"));
}

TEST_CASE("run and compare write a report") {
  const Folder folder;
  for (const std::string command : {"run", "compare"}) {
    const Folder::Exit exit = folder.laegis(command + " --set workload.footprint=1MiB --html -");
    CHECK(exit.status == 0);
    CHECK(contains(exit.out, "<html"));
    CHECK(contains(exit.err, "output verified"));
  }
}

TEST_CASE("the shipped studies are listed by name") {
  const Folder::Exit exit = Folder{}.laegis("list studies");
  REQUIRE_FALSE(shipped_names(ShippedCategory::studies).empty());
  for (const std::string& name : shipped_names(ShippedCategory::studies)) {
    CHECK(contains(exit.out, "  " + name + " "));
  }
}

TEST_CASE("run_all returns results in the order of its setups") {
  std::vector<Setup> setups;
  for (const std::string size : {"16MiB", "1MiB", "2MiB"}) {
    setups.push_back(Scenario{"", {"data=timing", "workload.footprint=" + size}}.resolve());
  }
  const std::vector<Json> results = run_all(setups, 2);
  REQUIRE(results.size() == setups.size());
  for (std::size_t i = 0; i < setups.size(); ++i) {
    CHECK(results[i] == run_in_child_process(setups[i]));
  }
}

} // namespace
} // namespace laegis::test

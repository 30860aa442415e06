#include "tests/platform/runs.h"
#include "tests/support/dice.h"
#include "tests/support/skip.h"

#include <sqlite3.h>

namespace laegis::test {
namespace {

/// The shared cases, with each database built from its SQL.
class ProfileCases : public Folder {
public:
  ProfileCases() {
    for (const std::string format : {"csv", "sqlite", "kineto"}) {
      std::filesystem::copy(LAEGIS_SOURCE "/tests/cases/traces/" + format, path(format));
    }
    for (const std::string name : {"two-steps", "two-processes", "graph-without-nodes"}) {
      execute(name, read("sqlite/" + name + ".sql"));
    }
  }

  void execute(const std::string& name, const std::string& sql) const {
    sqlite3* database = nullptr;
    sqlite3_open(path("sqlite/" + name + ".sqlite").c_str(), &database);
    CHECK(sqlite3_exec(database, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr,
                       nullptr) == SQLITE_OK);
    sqlite3_close(database);
  }
  Json replay(const std::string& name, const std::string& scheme, const Sets& more = {}) const {
    return run(Sets{"scheme=" + scheme, "data=timing"} + more, path(name + ".toml"));
  }
  std::string refusal(const std::string& name) const {
    return message_of<InputError>([&] { replay(name, "plain"); });
  }
};

double profile_figure(const Json& result, const std::string& name) {
  return result.at("figures").at(name);
}
bool warns(const Json& result, const std::string& words) {
  return contains(result.value("warnings", Json()).dump(), words);
}

TEST_CASE("Each format of profile gives the same replay") {
  const ProfileCases cases;
  const Json control = cases.replay("csv/two-steps", "baseline");
  CHECK(profile_figure(control, "kernels") == 4);
  CHECK(profile_figure(control, "memsets") == 2);
  CHECK(profile_figure(control, "bytes_up") == 8'000'000);
  CHECK(profile_figure(control, "bytes_down") == 2'000'000);
  CHECK(profile_figure(control, "trace_time_ns") == 5'079'500);
  for (const char* name : {"sqlite/two-steps", "kineto/two-steps", "kineto/two-steps-gz"}) {
    CAPTURE(name);
    CHECK(cases.replay(name, "baseline").at("counters") == control.at("counters"));
  }
  CHECK(run({"preset=h100", "scheme=baseline", "workload.model=profile",
             "workload.trace=" + cases.path("kineto/two-steps.json")})
            .at("time_ns") == control.at("time_ns"));
}

TEST_CASE("Without CC a profile's replay takes the trace's own time") {
  const ProfileCases cases;
  for (const auto& [name, span] :
       std::vector<std::pair<std::string, double>>{{"csv/wait-without-record", 36'119'500},
                                                   {"kineto/wait-without-record", 36'119'500},
                                                   {"csv/gaps-in-queue", 1'357'000},
                                                   {"csv/cut-at-start", 20'900'000},
                                                   {"csv/cut-at-end", 8'039'500},
                                                   {"csv/async-upload", 60'330'000},
                                                   {"csv/graph-with-nodes", 20'078'500},
                                                   {"sqlite/graph-without-nodes", 20'078'500},
                                                   {"csv/tiny-pageable", 61'900},
                                                   {"csv/memsets", 52'200},
                                                   {"csv/event-waits", 60'500}}) {
    CAPTURE(name);
    CHECK(cases.replay(name, "plain").at("time_ns").get<double>() == Approx(span).epsilon(0.03));
  }
}

TEST_CASE("A profile of several processes lists them, and replays the chosen one") {
  const ProfileCases cases;
  CHECK(contains(cases.refusal("sqlite/two-processes"), "workload.process: 4100 (7 calls), 4200"));
  CHECK(contains(cases.refusal("csv/two-processes"), "nsys export --type sqlite"));
  const Json second = cases.replay("sqlite/two-processes", "plain", {"workload.process=4200"});
  CHECK(profile_figure(second, "bytes_up") == 6'000'000);
  CHECK(profile_figure(second, "trace_time_ns") == 10'188'500);
}

TEST_CASE("An older SQLite export names its GPUs by deviceId") {
  const ProfileCases cases;
  cases.execute("two-steps", "DROP TABLE IF EXISTS TARGET_INFO_GPU;"
                             "CREATE TABLE TARGET_INFO_GPU(vmId, deviceId, name);"
                             "INSERT INTO TARGET_INFO_GPU VALUES(0, 0, 'Tesla V100')");
  CHECK(cases.replay("sqlite/two-steps", "plain")["figures"].at("traced_gpu") == "Tesla V100");
}

TEST_CASE("A database with a wild value in any cell replays or is refused") {
  Dice dice{from_environment("LAEGIS_MUTATION_SEED", 1)};
  const ProfileCases cases;
  const std::string original = cases.read("sqlite/two-steps.sqlite");
  const std::vector<std::string> cells{
      "RUNTIME SET start",  "RUNTIME SET end",       "RUNTIME SET correlationId",
      "RUNTIME SET nameId", "RUNTIME SET globalTid", "RUNTIME SET returnValue",
      "KERNEL SET start",   "KERNEL SET end",        "KERNEL SET streamId",
      "MEMCPY SET start",   "MEMCPY SET end",        "MEMCPY SET correlationId",
      "MEMCPY SET bytes",   "MEMCPY SET copyKind",   "MEMCPY SET srcKind"};
  const Count mutants = from_environment("LAEGIS_MUTANTS", 100);
  Count refused = 0;
  for (Count mutant = 0; mutant < mutants; ++mutant) {
    std::filesystem::remove(cases.path("sqlite/two-steps.sqlite"));
    cases.write("sqlite/two-steps.sqlite", original);
    const std::string sql =
        "UPDATE CUPTI_ACTIVITY_KIND_" + cells[dice.below(cells.size())] + " = " +
        dice.pick({"NULL", "0", "1", "2", "10", "-1", "4000000", "-80000000000000",
                   "80000000000000", "9223372036854775807", "0.5", "'x'"}) +
        " WHERE rowid % 3 = " + std::to_string(dice.below(3));
    CAPTURE(sql);
    cases.execute("two-steps", sql);
    try {
      const Json result = cases.replay("sqlite/two-steps", dice.pick({"plain", "baseline"}));
      CHECK(result["status"] == "ok");
    } catch (const InputError& error) {
      CHECK(contains(error.what(), "two-steps.sqlite"));
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < mutants);
}

TEST_CASE("What CC adds to a profile is charged, and what is doubtful is said") {
  const ProfileCases cases;
  const auto under_cc = [&](const std::string& name) {
    return cases.replay("csv/" + name, "baseline");
  };
  CHECK(under_cc("async-upload").at("time_ns").get<double>() == Approx(105.4e6).epsilon(0.01));
  CHECK(under_cc("async-upload-idle-stream").at("time_ns").get<double>() ==
        Approx(60.4e6).epsilon(0.01));
  CHECK(profile_figure(under_cc("context-in-setter"), "whole_run_ns") ==
        Approx(1.19e9).epsilon(0.01));
  CHECK(profile_figure(under_cc("device-copies"), "device_copy_bytes") == 80'000);
  CHECK(profile_figure(under_cc("name-no-break-space"), "launch_calls_ns") == 66'500);
  CHECK(counter(under_cc("peer-copy"), "runtime.launches") == 2);
  for (const auto& [name, words] : {std::pair{"context-in-gap", "creates the context"},
                                    {"peer-copy", "256000000 bytes"},
                                    {"event-records", "an estimate"},
                                    {"name-letter-case", "letter case"},
                                    {"cut-at-start", "calls of 2 pieces"},
                                    {"cut-at-end", "1 launches without"}}) {
    CAPTURE(name);
    CHECK(warns(under_cc(name), words));
  }
  CHECK_FALSE(under_cc("one-name").contains("warnings"));
}

TEST_CASE("A profile that cannot be replayed is refused with its place and cause") {
  const ProfileCases cases;
  CHECK(contains(cases.refusal("sqlite/header-only"), "nsys export --type sqlite"));
  CHECK(contains(cases.refusal("csv/graph-without-nodes"), "--cuda-graph-trace=node"));
  CHECK(contains(cases.refusal("csv/managed-cc-on"), "recorded under confidential computing"));
  CHECK(contains(cases.refusal("csv/ref-cell"), "ref-cell.gpu.csv:3:"));

  cases.execute("two-steps",
                "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET bytes = 'many' WHERE rowid = 2");
  CHECK(contains(cases.refusal("sqlite/two-steps"), "row 2 of CUPTI_ACTIVITY_KIND_MEMCPY: bytes"));
  cases.write("sqlite/two-steps.sqlite", std::string(200, 'x'));
  CHECK(contains(cases.refusal("sqlite/two-steps"), "not a database"));
  const std::string json = cases.read("kineto/two-steps.json");
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {json.substr(0, json.size() / 2), "not whole JSON"},
           {std::string(100, '['), "nested over 64"},
           {R"([{"ph": "X", "cat": "kernel", "ts": 1}])", "event 1: it has no dur"}}) {
    cases.write("kineto/two-steps.json", text);
    CHECK(contains(cases.refusal("kineto/two-steps"), words));
  }
}

TEST_CASE("predict gives compare's results for any format, and its answer first") {
  const ProfileCases cases;
  const Json compared = Json::parse(cases.laegis("compare csv/async-upload.toml --json -").out);
  const Folder::Exit predicted = cases.laegis(
      "predict csv/async-upload.gpu.csv csv/async-upload.api.csv --json p.json --html p.html");
  CHECK(predicted.out.starts_with("The GPU's work takes 60.3"));
  CHECK(contains(predicted.out, "1.75 times as long"));
  CHECK(Json::parse(cases.read("p.json")).at("speedups") == compared.at("speedups"));
  CHECK(cases.laegis("predict sqlite/two-processes.sqlite --set workload.process=4100").status ==
        0);
  CHECK(cases.laegis("predict kineto/two-steps.json.gz --schemes ideal").status == 0);
  CHECK(contains(cases.laegis("predict csv/two-steps.api.csv").err, "CSV needs two reports"));
}

TEST_CASE("A real PyTorch profile replays with its counts, in its own time") {
  const std::string file = LAEGIS_SOURCE "/../shared/data/kineto/negative_queue.json.gz";
  if (!std::filesystem::exists(file)) {
    return skip(file + " is not there");
  }
  const Json plain = run({"preset=h100", "scheme=plain", "data=timing", "workload.model=profile",
                          "workload.trace=" + file});
  CHECK(profile_figure(plain, "kernels") == 6080);
  CHECK(counter(plain, "runtime.copy_bytes") == 253'540'804 + 8600);
  CHECK(plain.at("time_ns").get<double>() == Approx(1229e6).epsilon(0.03));
}

} // namespace
} // namespace laegis::test

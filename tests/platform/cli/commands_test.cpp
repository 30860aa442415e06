#include "tests/platform/runs.h"

#include <sstream>

namespace laegis::test {
namespace {

const std::string tiny = " --set workload.footprint=1MiB ";

TEST_CASE("two equal runs write the same bytes") {
  const Folder folder;
  for (const std::string name : {"a", "b"}) {
    const std::string files = "--json " + name + ".json --trace " + name + ".trace --batches " +
                              name + ".csv --capture " + name + ".jsonl";
    REQUIRE(folder.laegis("run --set workload.model=bfs" + tiny + files).status == 0);
  }
  for (const std::string kind : {".json", ".trace", ".csv", ".jsonl"}) {
    CHECK_FALSE(folder.read("a" + kind).empty());
    CHECK(folder.read("a" + kind) == folder.read("b" + kind));
  }
}

TEST_CASE("standard output holds nothing but the file that is sent there") {
  const Folder::Exit exit = Folder{}.laegis("run --json -" + tiny);
  const Json result = Json::parse(exit.out);
  CHECK(result["format"] == 1);
  CHECK(result["config"]["workload.footprint"] == "1MiB");
  CHECK(result["config"]["driver.batch_size"] == 128);
  CHECK(contains(exit.err, "output verified"));
}

TEST_CASE("a result repeats and a difference is named") {
  const Folder folder;
  REQUIRE(folder.laegis("run --set scheme=baseline --set seed=7 --json first.json" + tiny).status ==
          0);
  CHECK(folder.laegis("run first.json --json again.json").status == 0);
  CHECK(folder.read("again.json") == folder.read("first.json"));

  Json edited = Json::parse(folder.read("first.json"));
  edited["counters"]["driver.batches"] = 999;
  edited["version"] = "older";
  folder.write("edited.json", edited.dump());
  const Folder::Exit exit = folder.laegis("run edited.json");
  CHECK(exit.status == 1);
  CHECK(contains(exit.out, "counters/driver.batches was 999"));
  CHECK_FALSE(contains(exit.out, "older"));
}

TEST_CASE("compare prints four verified schemes and measures them against baseline") {
  const Folder folder;
  const Folder::Exit exit = folder.laegis("compare --json all.json" + tiny);
  CHECK(exit.status == 0);
  const Json all = Json::parse(folder.read("all.json"));
  CHECK(all["reference"] == "baseline");
  REQUIRE(all["runs"].size() == 4);
  for (const auto& [scheme, result] : all["runs"].items()) {
    CHECK(result["config"]["scheme"] == scheme);
    CHECK(contains(exit.out, "\n  " + scheme + " "));
  }
  CHECK(contains(exit.out, "1.00x"));
  CHECK(contains(exit.out, "output verified"));

  const Folder::Exit two = folder.laegis("compare --schemes Ideal,plain --json -" + tiny);
  CHECK(Json::parse(two.out)["reference"] == "ideal");
}

TEST_CASE("compare refuses a key in which its schemes differ and takes one that only some have") {
  const Folder folder;
  const Folder::Exit blurred = folder.laegis("compare --set driver.transfer.model=free");
  CHECK(blurred.status == 2);
  CHECK(contains(blurred.err, "driver.transfer.model: the schemes differ"));

  const Folder::Exit partial =
      folder.laegis("compare --set driver.transfer.staging_pool=1MiB" + tiny);
  CHECK(partial.status == 0);
  CHECK(contains(partial.err, "staging_pool is dropped"));
}

TEST_CASE("the batch log agrees with the counters") {
  const Folder folder;
  REQUIRE(folder.laegis("run --batches b.csv --json r.json --set data=timing").status == 0);
  std::istringstream csv{folder.read("b.csv")};
  std::string line;
  std::getline(csv, line);
  CHECK(line.starts_with("batch,start_ns,buffered,faults,pages,"));
  Count rows = 0;
  Count faults = 0;
  Count pages = 0;
  while (std::getline(csv, line)) {
    const Json row = Json::parse("[" + line + "]");
    CHECK(row[0] == ++rows);
    CHECK(row[2] >= row[3]);
    faults += row[3].get<Count>();
    pages += row[4].get<Count>();
  }
  const Json result = Json::parse(folder.read("r.json"));
  CHECK(rows == counter(result, "driver.batches"));
  CHECK(faults == counter(result, "driver.faults"));
  CHECK(pages == 2048); // 8 MiB
}

TEST_CASE("the trace has a track for each actor and no overlap within one") {
  const Json trace = Json::parse(Folder{}.laegis("run --trace - --set data=timing").out);
  std::string tracks;
  std::map<int, double> busy_until;
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "M") {
      tracks += event["args"]["name"].get<std::string>() + " ";
    } else {
      const double start = event["ts"];
      REQUIRE(start >= busy_until[event["tid"]] - 1e-6);
      busy_until[event["tid"]] = start + event["dur"].get<double>();
    }
  }
  for (const char* track : {"driver", "helper0", "gpu.copy_engine0", "gpu.sm", "gpu.kernels"}) {
    CHECK(contains(tracks, track));
  }
}

TEST_CASE("a status other than the expected one exits 1 and still writes the result") {
  const Folder folder;
  CHECK(folder.laegis("run --set expect=stalled --json r.json" + tiny).status == 1);
  CHECK(Json::parse(folder.read("r.json"))["status"] == "ok");
}

TEST_CASE("list and describe show the choices with origins and the topology") {
  const Folder folder;
  const std::string all = folder.laegis("list").out;
  for (const char* name : {"isca26", "laegis-ifn", "bfs", "tme-mk", "demo"}) {
    CHECK(contains(all, name));
  }
  CHECK_FALSE(contains(folder.laegis("list presets").out, "bfs"));

  folder.write("mine.toml", "\n[driver]\nbatch_size = 256\n");
  const std::string text = folder.laegis("describe mine.toml --set hbm.stacks=2").out;
  CHECK(contains(text, "driver.batch_size = 256"));
  CHECK(contains(text, "from mine.toml:3"));
  CHECK(contains(text, "from --set"));
  CHECK(contains(text, "published: Table II"));
  CHECK(contains(text, "->  pcie.from_device"));
}

TEST_CASE("a scheme of the user's own is found beside the scenario") {
  const Folder folder;
  folder.write("study/quiet.toml", "[driver]\ntransfer.model = 'iv-bank'\n");
  folder.write("study/run.toml", "scheme = 'quiet.toml'\n");
  REQUIRE(folder.laegis("run study/run.toml --json r.json" + tiny).status == 0);
  CHECK(Json::parse(folder.read("r.json"))["config"]["driver.transfer.model"] == "iv-bank");
  CHECK(folder.laegis("run r.json").status == 0);
}

TEST_CASE("Ctrl-C leaves an earlier file as it was and no other behind") {
  const Folder folder;
  folder.write("r.json", "earlier");
  const Folder::Exit exit =
      folder.laegis("run --set data=timing --set workload.model=gemm --set workload.n=20000 "
                    "--json r.json --trace t.json",
                    "timeout -s INT 1");
  CHECK(exit.status == 124);
  CHECK(folder.files() == std::vector<std::string>{"r.json"});
  CHECK(folder.read("r.json") == "earlier");
}

} // namespace
} // namespace laegis::test

#include "tests/platform/runs.h"

#include <fmt/format.h>

#include <numeric>

namespace laegis::test {
namespace {

const Sets small_stencil{"preset=h100", "workload.model=2dconv", "workload.footprint=4MiB"};

double part_of(const Json& result, const char* heading) {
  return result.at("breakdown_ns").at(heading).get<double>() / result.at("time_ns").get<double>();
}

TEST_CASE("nw has the kernel time and the number of faults that an H100 showed") {
  // From the artifact of Yang, Sonji and Jog (ISPASS 2025): 74.6 ms, and 188 faults or a few more.
  const Json result = run({"preset=h100", "data=timing", "scheme=baseline", "workload.model=nw",
                           "workload.n=2048", "workload.loads_in_turn=true"});
  CHECK(result["four_parts"]["ket_ns"].get<double>() == Approx(74.6e6).epsilon(0.1));
  CHECK(static_cast<double>(counter(result, "gpu.gsp.entries")) == Approx(188).epsilon(0.2));
}

TEST_CASE("under CC the relay takes most of an H100's time and pre-encryption saves little") {
  const Json baseline = run(small_stencil + Sets{"scheme=baseline"});
  const Json ifn = run(small_stencil + Sets{"scheme=laegis-ifn"});
  CHECK(counter(baseline, "gpu.gsp.busy_ns") == 56'000 * counter(baseline, "gpu.gsp.entries") +
                                                    36'000 * counter(baseline, "gpu.gsp.flushes"));
  CHECK(part_of(baseline, "relay") > 0.95);
  CHECK(ifn["time_ns"].get<double>() == Approx(baseline["time_ns"].get<double>()).epsilon(0.02));
  CHECK(part_of(run(small_stencil + Sets{"scheme=plain"}), "relay") == 0);

  const auto lane = baseline["timeline"]["relay"].get<std::vector<Count>>();
  CHECK(std::reduce(lane.begin(), lane.end()) > 95 * lane.size());
}

TEST_CASE("a snapshot that outlasts the watchdog is not a stall") {
  const Json result =
      run(small_stencil + Sets{"scheme=baseline", "driver.secure_context=0ns", "watchdog=20ms"});
  CHECK(result["status"] == "ok");
  CHECK(counter(result, "gpu.gsp.busy_ns") / counter(result, "gpu.gsp.snapshots") > 20'000'000);
}

TEST_CASE("each remedy alone shortens the run and leaves its output alone") {
  const Json baseline = run(small_stencil + Sets{"scheme=baseline"});
  for (const char* remedy : {"gpu.gsp.drop_duplicates=true", "gpu.gsp.coalesce_blocks=true",
                             "gpu.gsp.seal_snapshot=true", "gpu.gsp.publish_every=256",
                             "driver.prefetcher.threshold=1"}) {
    CAPTURE(remedy);
    const Json result = run(small_stencil + Sets{"scheme=baseline", remedy});
    CHECK(result["verified"] == true);
    CHECK(result["output_sha256"] == baseline["output_sha256"]);
    CHECK(2 * result["time_ns"].get<Count>() < baseline["time_ns"].get<Count>());
  }
}

TEST_CASE("early publishing needs the flush or stale entries pile up") {
  const Sets atax{"preset=h100", "data=timing", "scheme=baseline", "workload.model=atax",
                  "workload.footprint=8MiB"};
  const Sets early = atax + Sets{"gpu.gsp.publish_every=32"};
  const Count entries = counter(run(atax), "gpu.gsp.entries");
  const Json flushed = run(early + Sets{"driver.batching.flush_percent=0"});
  CHECK(counter(run(early), "gpu.gsp.entries") > 4 * entries);
  CHECK(counter(flushed, "gpu.gsp.entries") < 2 * entries);
  CHECK(counter(flushed, "driver.flush_wait_ns") >= 36'000 * counter(flushed, "gpu.gsp.flushes"));
}

TEST_CASE("every attack on every form of relayed message fires and is caught") {
  using enum Injection::Kind;
  for (const std::string remedy : {"drop_duplicates", "coalesce_blocks", "seal_snapshot"}) {
    for (const Injection::Kind kind : {flip, replay, swap, drop}) {
      // A late driver finds several messages, as a swap needs.
      Setup setup = Scenario{"", small_stencil + Sets{"scheme=baseline", "gpu.gsp.publish_every=8",
                                                      "driver.wakeup_delay=1ms",
                                                      "gpu.gsp." + remedy + "=true"}}
                        .resolve();
      setup.injections.push_back({kind, Injection::Target::fault, 2, "a test"});
      const Json result = run_in_child_process(setup);
      CAPTURE(remedy, name_of(kind));
      CHECK(result["injections"][0]["fired"] == true);
      CHECK(result["status"] == "integrity-failure");
    }
  }
}

TEST_CASE("a comparison and a report show the relay only where there is one") {
  const Folder folder;
  const std::string compare = "compare --schemes baseline,laegis-batched --html page.html --set "
                              "workload.model=triad --set workload.footprint=1MiB";
  CHECK(contains(folder.laegis(compare + " --set preset=h100").out, " relay  encryption"));
  CHECK(contains(folder.read("page.html"), "relaying faults"));
  CHECK(contains(folder.laegis("compare demo --set data=timing").out, "faults  encryption"));
}

TEST_CASE("a dump opens the messages of a relay that has sealed past PUT") {
  const Folder folder;
  const std::string run = "run --set preset=h100 --set scheme=baseline --set workload.model=triad "
                          "--set workload.footprint=6MiB --set gpu.fault_buffer.entries=301 --set "
                          "gpu.gsp.publish_every=8 --set driver.wakeup_delay=1ms --set ";
  for (const std::string remedy : {"drop_duplicates", "coalesce_blocks", "seal_snapshot"}) {
    CAPTURE(remedy);
    const std::string line = fmt::format("{}gpu.gsp.{}=true", run, remedy);
    const std::string log = folder.laegis(line + " --log gpu.faults=trace,driver.batch=info").err;
    const Count start = std::stoull(log.substr(log.find("start_ns=", log.find("batch 9 ")) + 9));
    const Json dump =
        Json::parse(folder.laegis(fmt::format("{} --dump - --dump-at {}ns", line, start)).out);
    const Json& entries = dump["fault_buffer"]["entries"];
    REQUIRE_FALSE(entries.empty());
    CHECK(entries[0]["sm"].is_null() == (remedy == "coalesce_blocks"));
    for (const Json& entry : entries) {
      CHECK(contains(log, "fault page=" + entry.value("page", "is missing")));
    }
  }
}

TEST_CASE("a dump in the middle of a snapshot counts what the GSP holds") {
  const Folder folder;
  const std::string run = "run --set preset=h100 --set scheme=baseline --set workload.model=triad "
                          "--set workload.footprint=1MiB ";
  const std::string log = folder.laegis(run + "--log gpu.faults=trace,driver.batch=info").err;
  const Count start = std::stoull(log.substr(log.find("start_ns=") + 9));
  const Json buffer =
      Json::parse(folder.laegis(fmt::format("{}--dump - --dump-at {}ns", run, start - 1'000'000))
                      .out)["fault_buffer"];
  CHECK(buffer["entries"].empty());
  CHECK(buffer["held_by_gsp"] >= 1'000'000 / 56'000);
}

TEST_CASE("with profiled idle time the schemes come in the paper's order") {
  std::map<std::string, double> time; // the product over the workloads
  for (const std::string scheme : {"laegis-f", "laegis-ir", "laegis-in", "laegis-ifn", "ideal"}) {
    time[scheme] = 1;
    for (const std::string workload : {"hotspot", "nw", "pathfinder"}) {
      time[scheme] *= run({"data=timing", "driver.idle_time.model=profiled",
                           "driver.wakeup_delay=0ns", "driver.batch_preparation=156us",
                           "scheme=" + scheme, "workload.model=" + workload})["time_ns"]
                          .get<double>();
    }
  }
  CHECK(time["laegis-f"] > time["laegis-in"]);
  CHECK(time["laegis-ir"] > time["laegis-in"]);
  CHECK(time["laegis-in"] >= time["laegis-ifn"]);
  CHECK(time["laegis-ifn"] >= time["ideal"]);
}

TEST_CASE("profiled idle time refuses a head start") {
  const Folder::Exit exit = Folder{}.laegis(
      "run demo --set driver.idle_time.model=profiled --set driver.preencrypt.head_start=1ms");
  CHECK(exit.status == 2);
  CHECK(contains(exit.err, "no helper seals"));
}

TEST_CASE("profiled idle time seals as many pages as its budget pays for and takes no time") {
  const Sets triad{"workload.model=triad", "workload.footprint=6MiB",
                   "driver.prefetcher.threshold=1"};
  const Json baseline = run(triad + Sets{"scheme=baseline"});
  const Json result =
      run(triad + Sets{"scheme=laegis-in", "driver.idle_time.model=profiled",
                       "driver.idle_time.per_batch=298us", "driver.idle_time.per_page=0ns"});
  const Count sealed = counter(result, "driver.preencrypted");
  CHECK(result["verified"] == true);
  CHECK(sealed >= 100);
  CHECK(sealed <= 100 * counter(result, "driver.batches"));
  CHECK(counter(result, "driver.idle_time.spent_ns") == 2980 * sealed);
  CHECK(counter(result, "driver.helper.busy_ns") == 0);
  CHECK(baseline["time_ns"].get<double>() - result["time_ns"].get<double>() ==
        Approx(2980.0 * static_cast<double>(sealed)).epsilon(0.03));
}

} // namespace
} // namespace laegis::test

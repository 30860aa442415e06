#include "platform/record/timeline.h"

#include "tests/platform/runs.h"

#include <numeric>

namespace laegis::test {
namespace {

using Counts = std::vector<Count>;

/// A region that starts at 1 s. One of 100 units has a bin for each.
struct Bench {
  static constexpr Time unit = 1024ns;
  static Time at(double units) { return 1s + std::chrono::round<Time>(unit * units); }

  Bench() { region.start(at(0)); }

  void span(std::string_view track, std::string_view name, double from, double to) const {
    probes.span({track, name, at(from), at(to)});
  }
  Json ended_at(double units) {
    region.extend_to(at(units));
    return timeline.to_json();
  }

  Stats stats;
  Breakdown breakdown;
  MeasuredRegion region{stats, breakdown};
  Probes probes;
  Timeline timeline{probes, region};
};

Counts then_zeros(Counts first) {
  first.resize(100);
  return first;
}

double sum(const Counts& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); }

TEST_CASE("a timeline gives each bin the share of it that was busy") {
  Bench bench;
  bench.span("driver", "fetch", 0.5, 1);
  bench.span("driver", "prepare", 1, 1.25);
  bench.span("driver", "transfer", 1.25, 3.1);
  bench.span("helper0", "pre-encrypt", -5, 2);
  bench.span("helper1", "pre-encrypt", 1, 2.5);
  bench.span("gpu.copy_engine0", "DECRYPT", 0, 0.6);
  bench.span("gpu.copy_engine1", "ENCRYPT", 0.2, 0.8);
  bench.span("gpu.copy_engine0", "ZERO", 1, 2);
  bench.span("gpu.sm", "running", 2, 3);
  bench.span("gpu.kernels", "gemm", 0, 100);
  bench.span("gpu.gsp", "relay", 0, 1.5);
  bench.probes.batch({.start = Bench::at(1.1), .buffered = 300, .pages = 16});
  bench.probes.batch({.start = Bench::at(1.9), .buffered = 200, .pages = 32});
  CHECK(bench.ended_at(100) == Json{{"bin_ns", 1024},
                                    {"driver_preparing", then_zeros({50, 25})},
                                    {"driver_active", then_zeros({0, 75, 100, 10})},
                                    {"helpers", then_zeros({100, 200, 50})},
                                    {"link", then_zeros({80})},
                                    {"sms", then_zeros({0, 0, 100})},
                                    {"relay", then_zeros({100, 50})},
                                    {"fault_buffer_entries", then_zeros({0, 300})},
                                    {"pages_scheduled", then_zeros({0, 48})}});
}

TEST_CASE("what follows the measured region counts only if the region grows over it") {
  Bench bench;
  bench.region.extend_to(Bench::at(100));
  bench.span("driver", "replay", 99.5, 10'000);
  bench.probes.batch({.start = Bench::at(100), .buffered = 1, .pages = 7});
  const Json before = bench.timeline.to_json();
  CHECK(before["bin_ns"] == 1024);
  CHECK(before["driver_active"].back() == 50);
  CHECK(sum(before["pages_scheduled"]) == 0);

  const Json after = bench.ended_at(12'800);
  CHECK(after["bin_ns"] == 128 * 1024);
  CHECK(after["driver_active"][0] == 22); // 28.5 of 128
  CHECK(after["driver_active"][1] == 100);
  CHECK(after["pages_scheduled"][0] == 7);
}

TEST_CASE("a region of any length has about a hundred bins and a busy last one is full") {
  const double units = GENERATE(0.7, 101.0, 513.3, 1e5, 3e9);
  Bench bench;
  bench.span("gpu.sm", "running", 0, units);
  const Counts sms = bench.ended_at(units)["sms"];
  CHECK(sms.size() >= 85);
  CHECK(sms.size() <= 100);
  CHECK(sms == Counts(sms.size(), 100));
}

TEST_CASE("an empty region has no bins") { CHECK(Bench{}.ended_at(0)["sms"].empty()); }

TEST_CASE("the timeline of a run agrees with its counters and is the same in both data modes") {
  const Sets sets{"scheme=laegis-ifn", "workload.footprint=8MiB"};
  const Json result = run(sets + Sets{"data=timing"});
  const Json& timeline = result.at("timeline");
  CHECK(timeline == run(sets + Sets{"data=real"}).at("timeline"));

  const double time = result["time_ns"];
  const double bin = timeline["bin_ns"];
  const auto agrees = [&](const char* lane, double ns) {
    double busy = 0;
    double from = 0;
    for (const double percent : timeline.at(lane)) {
      busy += percent / 100 * std::min(bin, time - from);
      from += bin;
    }
    CAPTURE(lane);
    CHECK(ns > time / 100);
    CHECK(busy == Approx(ns).margin(time / 200)); // each bin is rounded to a whole percent
  };
  const Json& counters = result["counters"];
  agrees("driver_preparing", counters["driver.false_idle_ns"]);
  agrees("driver_active", counters["driver.active_ns"]);
  agrees("helpers", counters["driver.helper.busy_ns"]);
  agrees("sms", result["breakdown_ns"]["kernel"]);
  CHECK(sum(timeline["link"]) > 0);
  CHECK(sum(timeline["pages_scheduled"]) ==
        static_cast<double>(counter(result, "driver.pages_h2d") +
                            counter(result, "driver.pages_zeroed")));
}

TEST_CASE("a result has a line for each series and names a changed timeline once") {
  const Json result{{"timeline", {{"link", {1, 20, 3}}, {"sms", Json::array()}}}, {"names", {"4"}}};
  CHECK(contains(to_text(result), "\n    \"link\": [1,20,3],\n"));
  CHECK(Json::parse(to_text(result)) == result);
  Json changed = result;
  changed["timeline"]["link"] = {2, 21, 4};
  CHECK(differences(result, changed) == std::vector<std::string>{"the timeline differs"});
}

} // namespace
} // namespace laegis::test

#include "firmware/runtime/workload.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "tests/models/bench.h"
#include "tests/platform/peers/outcomes.h"

namespace laegis::test {
namespace {

constexpr const char* two_tenants = R"(
[[tenant]]
name = "Stream <1>"
workload = { model = "triad", footprint = "12MiB" }
[[tenant]]
name = "blur"
workload = { model = "2dconv", footprint = "8MiB" }
)";

double time_of(const Json& result, const std::string& tenant) {
  return result.at("tenants").at(tenant).at("time_ns");
}

TEST_CASE("Tenants compute what they would alone, on their own GPUs or on one") {
  const Folder folder;
  const std::string scenario = folder.write("two.toml", two_tenants);
  const Json triad = run({"workload.model=triad", "workload.footprint=12MiB"});
  const Json blur = run({"workload.model=2dconv", "workload.footprint=8MiB"});
  for (const char* gpus : {"gpu.count=1", "gpu.count=2"}) {
    const Json both = run_until("ok", {gpus}, "", scenario);
    CHECK(both.at("verified") == true);
    CHECK(both.at("tenants").at("Stream <1>").at("output_sha256") == triad.at("output_sha256"));
    CHECK(both.at("tenants").at("blur").at("output_sha256") == blur.at("output_sha256"));
    CHECK(run({}, folder.write("both.json", both.dump())).at("tenants") == both.at("tenants"));
  }
  CHECK(time_of(run({"gpu.count=2"}, scenario), "blur") ==
        Approx(blur.at("time_ns").get<double>()).epsilon(0.05));
}

TEST_CASE("One tenant's helpers slow another only if the cores are too few") {
  const Folder folder;
  const std::string scenario = folder.write("two.toml", two_tenants);
  const auto blur_beside = [&](const std::string& helpers, const std::string& cores) {
    return time_of(run({"gpu.count=2", "data=timing", "cpu.cores=" + cores,
                        "tenant0.driver.preencrypt.helpers=" + helpers},
                       scenario),
                   "blur");
  };
  CHECK(blur_beside("8", "32") == Approx(blur_beside("1", "32")).epsilon(0.02));
  CHECK(blur_beside("8", "4") > 1.05 * blur_beside("1", "32"));
}

TEST_CASE("Tenants start together, and neither's warm-up counts or hides the other's copies") {
  const Sets machine{"preset=h100", "data=timing", "scheme=baseline"};
  const Json decode = run(machine + Sets{"workload.model=llm-decode"});
  const Json copy = run(machine + Sets{"workload.model=memcpy"});
  const Json both =
      run(machine + Sets{"gpu.count=2", "tenant.count=2", "tenant0.workload.model=llm-decode",
                         "tenant1.workload.model=memcpy"});
  const auto sum_of = [&](const char* part) {
    return decode.at("four_parts").at(part).get<double>() +
           copy.at("four_parts").at(part).get<double>();
  };
  CHECK(both.at("time_ns").get<double>() ==
        Approx(std::max(decode.at("time_ns").get<double>(), copy.at("time_ns").get<double>()))
            .epsilon(0.01));
  CHECK(both.at("four_parts").at("copies_ns") >= copy.at("four_parts").at("copies_ns"));
  CHECK(both.at("four_parts").at("ket_ns").get<double>() == Approx(sum_of("ket_ns")).epsilon(0.01));
  CHECK(both.at("figures").at("tenant1.gb_per_s").get<double>() ==
        Approx(copy.at("figures").at("gb_per_s").get<double>()).epsilon(0.01));
}

TEST_CASE("The summary, the report, a diff and a sweep speak of every tenant") {
  const Folder folder;
  folder.write("two.toml", two_tenants);
  const std::string swapped =
      "run two.toml --set data=timing --set gpu.count=2 --set tenant0.gpus=1 ";
  const Folder::Exit exit = folder.laegis(swapped + "--json a.json --html a.html");
  const std::string batches =
      std::to_string(total_of(Json::parse(folder.read("a.json")), "driver.batches"));
  CHECK(contains(exit.out, "\n" + batches + " fault batches"));
  CHECK(contains(folder.read("a.html"), "Fault batches</dt><dd>" + batches + "<"));
  folder.laegis(swapped + "--set gpu0.pcie.lanes=1 --json b.json");
  CHECK(contains(folder.laegis("diff a.json b.json").out, "tenant blur"));
  CHECK(contains(folder.laegis("sweep noisy-neighbour --out out").out, "the time of 'service'"));
}

TEST_CASE("Keys and GPUs that no tenant uses get a warning") {
  const Folder folder;
  const std::string warnings = run({"data=timing", "gpu.count=3", "workload.model=bfs",
                                    "tenant1.driver.eviction.model=fifo"},
                                   folder.write("two.toml", two_tenants))
                                   .at("warnings")
                                   .dump();
  CHECK(contains(warnings, "workload.model was set, but had no effect"));
  CHECK(contains(warnings, "nothing was evicted"));
  CHECK(contains(warnings, "no tenant has gpu2"));
  const Sets copy{"workload.model=peer-copy", "data=timing"};
  CHECK_FALSE(run(copy + on_gpus(2, "nvlink")).contains("warnings"));
  CHECK(contains(run(copy + on_gpus(4, "nvlink")).at("warnings").dump(), "2 of its 4 GPUs"));
}

TEST_CASE("Wrong tenants are refused with the key and the cause") {
  for (const auto& [sets, cause] : std::map<Sets, std::string>{
           {{"tenant0.name=a", "tenant1.name=a"}, "another tenant has this name"},
           {{"tenant1.gpus=2"}, "below gpu.count"},
           {{"tenant0.after=tenant1"}, "must name an earlier tenant"},
           {{"tenant0.gpus=0,1", "tenant1.gpus=1"}, "a part of a GPU has no peers"},
           {{"tenant2.name=c"}, "tenant.count is 2"},
           {{"gpu1.count=3"}, "only gpu.count"},
           {{"tenant1.scheme=plain"}, "have the scenario's"},
           {{"tenant.workload.model=bfs"}, "[[tenant]]"},
           {{"scheme=lite"}, "one GPU and one tenant"}}) {
    const Sets all = Sets{"gpu.count=2", "tenant.count=2"} + sets;
    CAPTURE(all);
    CHECK(contains(message_of<InputError>([&] { run(all); }), cause));
  }
}

/// Looks for a pattern in all of HBM, after leaving it there if it is to.
struct Rummager : Workload {
  static constexpr std::uint64_t pattern = 0x5ec2'e75e'c2e7'5ec2;

  Rummager(Tester& reader, bool leaves) : hbm(reader), leaves_pattern(leaves) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    if (leaves_pattern) {
      const auto words = runtime.allocate<std::uint64_t>(Count{1} << 19);
      runtime.fill(words, [](Count /*index*/) { return pattern; });
      runtime.prefetch_async(words, Processor::gpu);
      runtime.synchronize();
    }
    std::vector<std::uint64_t> all((32_MiB).value / sizeof pattern);
    hbm.debug(tlm::TLM_READ_COMMAND, 0, std::as_writable_bytes(std::span{all}));
    found = std::ranges::count(all, pattern);
  }

  Tester& hbm;
  bool leaves_pattern;
  std::ptrdiff_t found = -1;
};

TEST_CASE("HBM is scrubbed before the next tenant has it") {
  Context context{Scenario{"", {"tenant.count=2", "tenant1.after=tenant0", "hbm.capacity=32MiB"}}
                      .resolve()
                      .config};
  System system{context};
  struct Reader : sc_core::sc_module {
    Reader(const sc_core::sc_module_name& name, TargetPort& port) : sc_module(name), socket(port) {}
    Tester socket;
  } reader{"reader", system.hbm().port()};
  Rummager first{reader.socket, true};
  Rummager next{reader.socket, false};
  CHECK_FALSE(simulate(context, system, std::array<Workload*, 2>{&first, &next}).failure);
  CHECK(first.found == 1 << 19);
  CHECK(next.found == 0);
}

} // namespace
} // namespace laegis::test

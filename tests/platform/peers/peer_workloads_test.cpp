#include "tests/platform/peers/outcomes.h"
#include "tests/platform/system/random_machines.h"

namespace laegis::test {
namespace {

/// Each GPU has over 4 MiB of managed memory, which is the least that a limit leaves it.
void check_every_mode(const std::string& workload, Count gpus) {
  const Sets sets{"workload.model=" + workload,
                  "workload.footprint=" + std::to_string(gpus * 4200) + "KiB",
                  workload == "halo" ? "workload.steps=2" : "workload.rounds=1"};
  std::set<std::string> outputs;
  for (const std::string& model : peer_models) {
    for (const Sets& variant : {Sets{"scheme=baseline", "workload.memory=device"},
                                {"scheme=laegis-ifn"},
                                {"scheme=laegis-ifn", "driver.memory_limit=50%"}}) {
      const Sets all = sets + on_gpus(gpus, model) + variant;
      CAPTURE(all);
      const Json result = run_until("ok", all);
      CHECK(result.at("verified") == true);
      outputs.insert(result.at("output_sha256").get<std::string>());
      CHECK((total_of(result, "driver.evictions") > 0) == variant.back().ends_with("50%"));
      CHECK((total_of(result, "peer.bytes") > 0) == (model != "staged"));
      check_timing_mode_agrees(all, result);
    }
  }
  CHECK(outputs.size() == 1);
}

TEST_CASE("allreduce has one output in every mode, also at half the memory") {
  check_every_mode("allreduce", GENERATE(2U, 4U, 8U));
}

TEST_CASE("halo has one output in every mode, also at half the memory") {
  check_every_mode("halo", GENERATE(2U, 4U, 8U));
}

TEST_CASE("halo's output does not depend on how many GPUs share the grid") {
  const Sets grid{"workload.model=halo", "workload.n=301"};
  const Json alone = run_until("ok", grid);
  for (const Count gpus : {3U, 7U}) {
    CHECK(run_until("ok", grid + on_gpus(gpus, "nvlink")).at("output_sha256") ==
          alone.at("output_sha256"));
  }
}

TEST_CASE("A ring all-reduce sends each byte round twice, less one hop each time") {
  const Sets ring{"workload.model=allreduce", "workload.memory=device", "workload.n=65536"};
  constexpr Count sent = Count{2} * 3 * 65536 * 4;
  CHECK(total_of(run_until("ok", ring + on_gpus(4, "nvlink")), "peer.bytes") == sent);
  const Json staged = run_until("ok", ring + on_gpus(4, "staged") + Sets{"scheme=baseline"});
  for (const char* name : {"pcie.d2h.bytes", "pcie.h2d.bytes"}) { // with tags and commands
    CHECK(total_of(staged, name) >= sent);
    CHECK(total_of(staged, name) < sent + sent / 20);
  }
}

double peer_rate(const Sets& sets) {
  return run_until("ok", Sets{"preset=h100", "data=timing", "workload.model=peer-copy",
                              "workload.size=256MiB"} +
                             sets)
      .at("figures")
      .at("gb_per_s");
}

TEST_CASE("A large peer copy runs at the H100's measured rates") {
  CHECK(peer_rate(on_gpus(2, "nvlink") + Sets{"scheme=plain"}) == Approx(374).epsilon(0.03));
  CHECK(peer_rate(on_gpus(2, "staged") + Sets{"scheme=plain"}) == Approx(37).epsilon(0.15));
}

TEST_CASE("A kernel's stores to a peer go a line at a time, and so pay twice the overhead") {
  CHECK(peer_rate(on_gpus(2, "nvlink") + Sets{"scheme=plain", "workload.by_kernel=true"}) ==
        Approx(450.0 * 128 / (128 + 48)).epsilon(0.03));
  run_until("ok", on_gpus(2, "nvlink-encrypted") + Sets{"workload.model=peer-copy",
                                                        "workload.size=100001B",
                                                        "workload.by_kernel=true"});
}

TEST_CASE("Under CC a link pays for its tags, and a staged copy for two passes of the cipher") {
  const Sets cc{"scheme=baseline", "peer.tag_overhead=64B"};
  CHECK(peer_rate(on_gpus(2, "nvlink-encrypted") + cc) ==
        Approx(450.0 * 256 / (256 + 48 + 64)).epsilon(0.03));
  const double staged = peer_rate(on_gpus(2, "staged") + Sets{"scheme=baseline"});
  CHECK(staged < 3.36 / 2);
  CHECK(staged > 3.36 / 3);
}

TEST_CASE("Hopper's driver stages managed pages under CC, and Blackwell's does not") {
  const auto from_peers = [](const std::string& model, const std::string& scheme) {
    return total_of(
        run_until("ok", on_gpus(2, model) + Sets{"workload.model=test-relay", "scheme=" + scheme}),
        "driver.pages_from_peers");
  };
  CHECK(from_peers("nvlink", "plain") == 4 * 16);
  CHECK(from_peers("nvlink-encrypted", "baseline") == 4 * 16);
  CHECK(from_peers("nvlink", "baseline") == 0);
  CHECK(from_peers("staged", "plain") == 0);
}

TEST_CASE("Helpers that guess the GPU waste less than those that seal for all") {
  const auto wasted = [](const std::string& guess) {
    return total_of(run_until("ok", on_gpus(4, "nvlink") +
                                        Sets{"workload.model=halo", "workload.footprint=32MiB",
                                             "data=timing", "driver.preencrypt.guess=" + guess}),
                    "driver.preencrypted_wasted");
  };
  CHECK(2 * wasted("last-user") < wasted("every-gpu"));
}

TEST_CASE("A tensor-parallel decode step splits the weights, and shares two sums in each layer") {
  const Sets step{"preset=h100", "scheme=baseline", "data=timing", "workload.model=llm-decode",
                  "workload.graph=true"};
  const Json alone = run_until("ok", step);
  const Json split = run_until("ok", step + on_gpus(4, "nvlink"));
  CHECK(split.at("figures").at("parameters") == alone.at("figures").at("parameters"));
  CHECK(counter(split, "runtime.launches") == 4);
  // Twelve ordered pairs, 32 layers, and 4,096 sums of 2 B for each of 8 requests.
  CHECK(static_cast<double>(counter(split, "peer.bytes")) ==
        Approx(12.0 * 32 * 2 * 4096 * 2 * 8).epsilon(0.001));
  CHECK(split.at("time_ns") < alone.at("time_ns").get<double>() / 2);
  CHECK(split.at("time_ns") > alone.at("time_ns").get<double>() / 4);
  CHECK(run_until("ok", step + on_gpus(4, "staged")).at("time_ns") > alone.at("time_ns"));
}

TEST_CASE("A GPU may have parameters of its own, and its result repeats") {
  const Folder folder;
  const Sets ring = on_gpus(2, "staged") +
                    Sets{"workload.model=allreduce", "scheme=plain", "workload.footprint=1MiB"};
  const Json slow = run_until("ok", ring + Sets{"gpu1.pcie.lanes=1"});
  CHECK(counter(slow, "gpu1.pcie.h2d.busy_ns") > 8 * counter(slow, "pcie.h2d.busy_ns"));
  CHECK(run({}, folder.write("slow.json", slow.dump())).at("counters") == slow.at("counters"));
  CHECK(contains(message_of<InputError>([&] { run(ring + Sets{"gpu2.sm.count=1"}); }),
                 "gpu.count is 2"));
}

} // namespace
} // namespace laegis::test

#include "firmware/runtime/workload.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets lite{"scheme=lite", "workload.model=triad", "workload.footprint=1MiB"};

/// Sends each kind of array to the GPU and back, and reports its stride.
class EveryUse : public Workload {
public:
  explicit EveryUse(const Config& /*config*/) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const std::map<std::string, ArrayUsage> uses{{"regular", {Flow::both, Pattern::regular}},
                                                 {"input", {Flow::input, Pattern::irregular}},
                                                 {"output", {Flow::output, Pattern::irregular}},
                                                 {"both", {Flow::both, Pattern::irregular}}};
    const auto value = [](Count i) { return static_cast<std::uint32_t>(i * i); };
    for (const auto& [name, use] : uses) {
      const auto array = runtime.allocate<std::uint32_t>(3000, use);
      runtime.fill(array, value);
      runtime.prefetch_async(array, Processor::gpu);
      runtime.synchronize();
      verifier.check(name, array, value);
      runtime.report({name, array.bytes().value / array.size});
    }
  }
};

const Registered shared_domain_test_registered =
    workload_seam.add<EveryUse>(workload_seam.model("test-every-use"), "For the tests.");

std::string strides(const Sets& sets) {
  const Json result = run(Sets{"scheme=lite", "workload.model=test-every-use"} + sets);
  CAPTURE(result.at("message"));
  REQUIRE(result.at("verified") == true);
  std::string text;
  for (const char* name : {"regular", "input", "output", "both"}) {
    text += result.at("figures").at(name).dump() + " ";
  }
  return text;
}

TEST_CASE("Padding enlarges the irregular arrays that are written and confidential") {
  const Sets partly{"runtime.allocator.selective=false", "promises.confidentiality=false",
                    "promises.hbm_confidentiality=false"};
  CHECK(strides({}) == "4 4 16 16 ");
  CHECK(strides({"runtime.allocator.selective=false"}) == "4 16 16 16 ");
  CHECK(strides(partly + Sets{"runtime.allocator.encrypt=input"}) == "4 16 4 16 ");
  CHECK(strides(partly + Sets{"runtime.allocator.encrypt=output"}) == "4 4 16 16 ");
  CHECK(strides({"runtime.allocator.model=packed"}) == "4 4 4 4 ");
}

TEST_CASE("The auditor sees an array that partial encryption leaves in clear") {
  const Json result =
      run({"scheme=lite", "workload.model=test-every-use", "runtime.allocator.encrypt=output"});
  CHECK(result.at("status") == "audit-failure");
  CHECK(result.at("audit").at("plaintext_leaks") == 1);
}

TEST_CASE("In a shared domain no page pays the CPU's cipher or the copy engine's") {
  const Json result = run(lite);
  CHECK(result.at("verified") == true);
  CHECK(counter(result, "driver.pages_h2d") >= 256);
  CHECK(counter(result, "cpu.cipher.busy_ns") == 0);
  CHECK(counter(result, "gpu.copy_engine.aes.busy_ns") == 0);
}

TEST_CASE("Only a physical tweak pins host frames") {
  const Json pinned = run(lite + Sets{"driver.transfer.tweak=physical"});
  CHECK(pinned.at("verified") == true);
  CHECK(counter(pinned, "driver.pages_pinned") == 3 * 86); // a third of 1 MiB for each array
  CHECK(counter(run(lite), "driver.pages_pinned") == 0);
}

TEST_CASE("Half of a shared domain is refused with the part that is missing") {
  const auto message = [](const Sets& sets) { return run(lite + sets).at("message").dump(); };
  CHECK(
      contains(message({"gpu.memory_encryption.model=none", "promises.hbm_confidentiality=false"}),
               "SET_TWEAK needs"));
  CHECK(contains(message({"cpu.dma_policy.model=shared-only"}), "private to the TD"));
  CHECK(contains(message({"driver.transfer.model=counter-iv"}), "HBM that is not enciphered"));
  const auto refusal = [](const std::string& sets) {
    const Folder::Exit exit = Folder{}.laegis("run --set scheme=" + sets);
    CHECK(exit.status == 2);
    return exit.err;
  };
  CHECK(contains(refusal("lite --set cpu.memory_encryption.model=tme-mk"),
                 "cannot tweak by virtual address"));
  for (const std::string pair :
       {"lite --set runtime.copy.model=direct", "lite --set runtime.copy.model=bounce",
        "baseline --set runtime.copy.model=shadow"}) {
    CHECK(contains(refusal(pair + " --set workload.model=memcpy"), "both or neither"));
  }
}

TEST_CASE("Every attack on LITE's pages goes unnoticed until the output is checked") {
  const Folder folder;
  for (const std::string target : {"h2d", "d2h"}) {
    for (const std::string kind : {"flip", "replay", "swap", "drop"}) {
      CAPTURE(target, kind);
      folder.write("attack.toml", "scheme = 'lite'\nexpect = 'wrong-output'\nworkload = {model = "
                                  "'triad', footprint = '1MiB'}\ninject = [{nth = 10, kind = '" +
                                      kind + "', target = '" + target + "'}]\n");
      CHECK(folder.laegis("run attack.toml").status == 0);
    }
  }
}

TEST_CASE("Preloading leaves a kernel no faults") {
  const Json result = run(lite + Sets{"runtime.preload=true"});
  CHECK(result.at("verified") == true);
  CHECK(counter(result, "driver.faults") == 0);
  CHECK(counter(result, "driver.pages_h2d") == 0);
}

} // namespace
} // namespace laegis::test

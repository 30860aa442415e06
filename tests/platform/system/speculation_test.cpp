#include "firmware/uvm/copy/speculative_predictor.h"
#include "tests/platform/runs.h"

#include <set>

namespace laegis::test {
namespace {

constexpr Count swap_ins = 24;
constexpr Count cache_pages = 64;
const Sets server{"preset=h100",           "workload.model=kv-swap",   "workload.cache_size=256KiB",
                  "workload.sequences=10", "workload.batch=4",         "workload.swaps=2",
                  "workload.steps=12",     "workload.weights_time=1ms"};
const Sets pipellm = server + Sets{"scheme=pipellm"};
const Sets cycle{"preset=h100", "scheme=pipellm", "workload.model=test-upload-cycle"};

Json run_ok(const Sets& sets) {
  const Json result = run(sets);
  CAPTURE(sets, result["message"]);
  REQUIRE(result["status"] == "ok");
  return result;
}

Count speculation(const Json& result, const std::string& name) {
  return counter(result, "runtime.speculation." + name);
}

TEST_CASE("kv-swap has one output under all schemes and times the same without data") {
  std::set<std::string> hashes;
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(scheme);
    // Neighbouring caches share a page, and one crosses a block of host memory.
    const Sets sets =
        server + Sets{"scheme=" + scheme, "workload.departures=30", "workload.cache_size=250004B"};
    const Json real = run_ok(sets);
    CHECK(real["verified"] == true);
    hashes.insert(real["output_sha256"].get<std::string>());
    const Json timing = run(sets + Sets{"data=timing"});
    for (const char* field : {"status", "time_ns", "breakdown_ns", "counters", "audit"}) {
      CHECK(timing[field] == real[field]);
    }
  }
  CHECK(hashes.size() == 1);
}

TEST_CASE("the timeline shows the threads that seal copies ahead") {
  const Json result = run_ok(pipellm);
  const Json& timeline = result["timeline"];
  REQUIRE(counter(result, "driver.helper.busy_ns") > 0);
  CHECK(std::any_of(timeline["helpers"].begin(), timeline["helpers"].end(),
                    [](const Json& busy) { return busy > 0; }));
}

TEST_CASE("kv-swap refuses sizes that do not fit together") {
  const Folder folder;
  for (const std::string setting : {"batch=25", "swaps=9", "cache_size=4098B"}) {
    const Folder::Exit exit =
        folder.laegis("run --set workload.model=kv-swap --set workload." + setting);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, "workload." + setting.substr(0, setting.find('='))));
  }
}

TEST_CASE("The predictor gives up on a download that never comes back but not on a late one") {
  const auto cache = [](Count index) { return uvm::HostRange{VirtAddr{index << 20}, 1_MiB}; };
  uvm::UploadPredictor predictor;
  for (Count index = 0; index < 64; ++index) {
    predictor.swapped_out(cache(index));
  }
  for (Count turn = 0; turn < 12; ++turn) {
    CHECK(predictor.uploaded(cache(turn)) == true);
    CHECK(predictor.uploaded(cache(30 + 2 * turn)) == false);
  }
  CHECK(predictor.forecast(512) == std::vector{cache(12), cache(13)});
  for (Count index = 13; index < 20; ++index) {
    predictor.uploaded(cache(index));
  }
  CHECK(predictor.forecast(512) == std::vector{cache(20), cache(21)});
}

TEST_CASE("PipeLLM hides the sealing of swaps that come back first in and first out") {
  const Json result = run_ok(pipellm);
  // The first small upload comes unannounced, and costs at most the next step's swaps.
  CHECK(speculation(result, "hits") >= swap_ins - 2);
  CHECK(speculation(result, "hits") + speculation(result, "misses") == swap_ins);
  CHECK(speculation(result, "pages_used") >= (swap_ins - 2) * cache_pages);
  CHECK(speculation(result, "pages_discarded") <= 10 * cache_pages);
  // Each step has one small upload and two swaps, so one place in two stays empty.
  CHECK(speculation(result, "nops") <= swap_ins / 2);

  constexpr double ns_per_page = 4096 / 3.36;
  const auto sealed = static_cast<double>(speculation(result, "pages_sealed"));
  CHECK(static_cast<double>(counter(result, "driver.helper.busy_ns")) ==
        Approx(sealed * ns_per_page).epsilon(0.03));
  const double saved = run_ok(server + Sets{"scheme=baseline"})["time_ns"].get<double>() -
                       result["time_ns"].get<double>();
  const double sealing = swap_ins * cache_pages * ns_per_page;
  CHECK(saved < sealing);
  CHECK(saved > 0.4 * sealing); // the rest goes to copying out of the pool, and to NOPs
}

TEST_CASE("PipeLLM learns last in and first out") {
  const Json result = run_ok(pipellm + Sets{"workload.order=lifo", "workload.cache_size=1MiB"});
  CHECK(speculation(result, "hits") >= swap_ins / 3);
  CHECK(speculation(result, "pages_used") > 0);
}

TEST_CASE("The IV Bank keeps its ciphertext whatever the order") {
  const Sets bank = server + Sets{"scheme=laegis-ifn", "workload.cache_size=2MiB", "data=timing",
                                  "workload.departures=100", "workload.weights_time=0ns"};
  const Json result = run_ok(bank + Sets{"driver.preencrypt.during_copies=true"});
  CHECK(counter(result, "driver.preencrypted_used") > swap_ins * pages_per_block / 2);
  // These kernels are too short for helpers that work only beside them.
  CHECK(counter(run_ok(bank), "driver.preencrypted_used") < swap_ins * pages_per_block / 2);
}

TEST_CASE("PipeLLM learns a repeating order") {
  const Json result = run_ok(cycle);
  CHECK(result["verified"] == true);
  // It has seen each buffer's successor once the first buffer comes round again.
  CHECK(speculation(result, "misses") == 5);
  CHECK(speculation(result, "hits") == 11);
  CHECK(speculation(result, "nops") <= 3); // for messages that the device's blocks cut in two
}

TEST_CASE("Mispredictions cost PipeLLM NOPs and discards and the audit stays clean") {
  const std::string spare = GENERATE("0", "1");
  const Sets sets = pipellm + Sets{"runtime.copy.spare_swaps=" + spare};
  const Json orderly = run_ok(sets);
  const Json erratic = run_ok(sets + Sets{"workload.departures=50"});
  CHECK(erratic["verified"] == true);
  CHECK(erratic["audit"]["nonce_reuses"] == 0);
  CHECK(speculation(erratic, "misses") > speculation(orderly, "misses"));
  CHECK(speculation(erratic, "pages_discarded") > speculation(orderly, "pages_discarded"));
  CHECK(speculation(erratic, "nops") > 0);
  CHECK(erratic["time_ns"] > orderly["time_ns"]);
}

TEST_CASE("A NOP costs a copy call and a push") {
  const Sets sets = pipellm + Sets{"data=timing", "runtime.copy.nop_worth=0B"};
  const Json result = run_ok(sets);
  const Count nops = speculation(result, "nops");
  REQUIRE(nops > 0);
  const Json baseline = run_ok(server + Sets{"scheme=baseline", "data=timing"});
  CHECK(counter(result, "gpu.pushes") == counter(baseline, "gpu.pushes") + nops);
  const Json dearer = run_ok(sets + Sets{"runtime.copy.secure_call=108.2us"});
  const Count calls = counter(result, "runtime.copies") + nops;
  CHECK(dearer["time_ns"].get<double>() - result["time_ns"].get<double>() ==
        Approx(static_cast<double>(calls) * 100e3).epsilon(0.03));
}

TEST_CASE("PipeLLM is right with any pool and any number of helpers") {
  const std::string setting = GENERATE("pool=4KiB", "pool=200KiB", "helpers=3", "smallest_swap=1B");
  const Json result = run_ok(pipellm + Sets{"runtime.copy." + setting, "workload.departures=30",
                                            "runtime.copy.nop_worth=0B"});
  CHECK(result["verified"] == true);
  CHECK(speculation(result, "pages_used") > 0);
  if (setting == "pool=4KiB") {
    CHECK(speculation(result, "pages_used") <= swap_ins);
  }
}

TEST_CASE("A buffer that changes during or after its seal is sent as it now is") {
  const std::string meddling = GENERATE("write", "write-neighbour", "download", "free");
  const std::string delay = GENERATE("0ns", "1ms");
  CAPTURE(meddling, delay);
  const Json result =
      run_ok(cycle + Sets{"workload.meddling=" + meddling, "workload.delay=" + delay});
  CHECK(result["verified"] == true);
  CHECK(speculation(result, "pages_discarded") > 0);
  CHECK(speculation(result, "hits") > 0);
  CHECK((counter(result, "driver.cpu_faults") > 0) == meddling.starts_with("write"));
}

TEST_CASE("PipeLLM pages managed memory as the baseline does") {
  const Sets sets{"workload.model=pingpong", "workload.footprint=1MiB"};
  const Json baseline = run_ok(sets + Sets{"scheme=baseline"});
  const Json result = run_ok(sets + Sets{"scheme=pipellm"});
  CHECK(result["time_ns"] == baseline["time_ns"]);
  CHECK(result["counters"] == baseline["counters"]);
}

TEST_CASE("An altered page is caught though it was sealed ahead") {
  const std::string kind = GENERATE("flip", "replay", "swap", "drop");
  const Folder folder;
  // The 700th message is in the eleventh swap, which is a hit.
  const Json result =
      run(pipellm, folder.write("attack.toml",
                                "[[inject]]\ntarget = 'h2d'\nnth = 700\nkind = '" + kind + "'\n"));
  REQUIRE(result["status"] == "integrity-failure");
  CHECK(result["audit"]["rejected"] == 1);
  CHECK(result["failure"]["sender"]["nonce"] == result["failure"]["receiver"]["nonce"]);
}

TEST_CASE("PipeLLM conforms on a workload that copies") {
  std::string arguments = "conform --set workload.departures=30";
  for (const std::string& setting : pipellm) {
    arguments += " --set " + setting;
  }
  const Folder::Exit exit = Folder{}.laegis(arguments);
  INFO(exit.out << exit.err);
  CHECK(exit.status == 0);
}

const Sets guessing{"scheme=baseline",
                    "workload.model=memcpy",
                    "workload.size=64KiB",
                    "runtime.copy.chunk=8KiB",
                    "runtime.copy.model=test-guessing",
                    "cpu.dma_policy.model=test-any"};

TEST_CASE("A discarded ciphertext that never left private memory is no finding") {
  const Json result = run_ok(guessing);
  CHECK(result["verified"] == true);
  const Json unguessed = run_ok({guessing.begin(), guessing.begin() + 4});
  CHECK(result["audit"]["messages"] == unguessed["audit"]["messages"].get<Count>() + 16);
  CHECK(run_ok(guessing + Sets{"data=timing"})["audit"] == result["audit"]);
}

TEST_CASE("A discarded ciphertext that did leave has spent its nonce") {
  const std::string bug =
      GENERATE("stages-in-shared", "stages-half-in-shared", "copies-out", "copies-a-copy-out",
               "copies-a-remnant-out", "copies-two-at-once", "reads-it", "shares-its-pool",
               "lets-the-gpu-read");
  CAPTURE(bug);
  const Sets sets = guessing + Sets{"runtime.copy.bug=" + bug};
  const Json result = run(sets);
  REQUIRE(result["status"] == "audit-failure");
  CHECK(result["audit"]["nonce_reuses"] == 1);
  CHECK(contains(result["message"].get<std::string>(), "is used twice"));
  CHECK(run(sets + Sets{"data=timing"})["failure"] == result["failure"]);
  CHECK(run(sets + Sets{"promises.unique_nonces=false"})["status"] == "ok");
}

} // namespace
} // namespace laegis::test

#include "platform/scenario/catalogue.h"
#include "tests/platform/cuda/cuda_folder.h"

namespace laegis::test {
namespace {

TEST_CASE("CUDA: device code computes what the same code computes natively") {
  const CudaFolder folder;
  folder.build("language");
  check_passes(folder.run("language"));
}

TEST_CASE("CUDA: threads cooperate through barriers, warps, atomics and fences") {
  const CudaFolder folder;
  folder.build("cooperation");
  for (const Sets& sets : {Sets{},
                           {"driver.prefetcher.model=none"},
                           {"scheme=lite"},
                           {"preset=h100", "scheme=baseline"},
                           {"gpu.sm.count=1"}}) {
    CAPTURE(sets);
    check_passes(folder.run("cooperation", "", sets));
  }
}

TEST_CASE("CUDA: the runtime has symbols, copies, streams, errors, files and clocks") {
  const CudaFolder folder;
  folder.build("runtime", "other_file.cu -D GIVEN=42");
  for (const std::string scheme : {"plain", "baseline", "pipellm", "lite"}) {
    CAPTURE(scheme);
    const Json result = folder.run("runtime", "-n \"Two Words\"", {"scheme=" + scheme});
    check_passes(result);
    CHECK(result.at("program").at("output") ==
          "[-n][Two Words]t00 of 0.50 1099511627776%\nt01 of 0.50 1099511627776%\n42\n");
    const std::string warnings = result.at("warnings").dump();
    CHECK(contains(warnings, "a launch of the program's failed"));
    CHECK(contains(warnings, "host code touches memory that a running kernel was given"));
  }
}

TEST_CASE("CUDA: a program chooses its device, enables peers and copies between them") {
  const CudaFolder folder;
  folder.build("devices");
  for (const std::string model : {"staged", "nvlink", "nvlink-encrypted"}) {
    for (const std::string scheme : {"plain", "laegis-ifn"}) {
      CAPTURE(model, scheme);
      check_passes(folder.run("devices", model == "staged" ? "none" : "link",
                              {"gpu.count=2", "peer.model=" + model, "scheme=" + scheme}));
    }
  }
  const Json stray = folder.run("devices", "trespass", {"gpu.count=2", "peer.model=nvlink"});
  CHECK(stray.at("status") == "device-error");
  CHECK(contains(stray.at("message").get<std::string>(), "device 0, without peer access"));
}

TEST_CASE("CUDA: every scheme runs a program, with memory to spare and without") {
  const CudaFolder folder;
  folder.build("blur");
  folder.build("histogram");
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(scheme);
    check_passes(folder.run("histogram", "1", {"scheme=" + scheme}));
    const Json tight = folder.run("blur", "900", {"scheme=" + scheme, "driver.memory_limit=4MiB"});
    check_passes(tight);
    CHECK(counter(tight, "driver.evictions") > 0);
    CHECK(tight.at("audit").at("nonce_reuses") == 0);
  }
}

TEST_CASE("CUDA: a kernel computes on the bytes that crossed the link") {
  const CudaFolder folder;
  folder.build("histogram");
  folder.write("flip.toml", "[[inject]]\nkind = \"flip\"\ntarget = \"h2d\"\nnth = 5\n");
  CHECK(folder.run("histogram", "1", {"scheme=baseline"}, "flip.toml").at("status") ==
        "integrity-failure");
  const Json unprotected = folder.run("histogram", "1", {"scheme=plain"}, "flip.toml");
  CHECK(unprotected.at("status") == "wrong-output");
  CHECK(unprotected.at("program").at("exit_status") == 1);
}

TEST_CASE("CUDA: timing mode and a repeat give the same run") {
  const CudaFolder folder;
  for (const std::string program : {"blur", "pipeline"}) {
    folder.build(program);
    const Json real = folder.run(program);
    const Json timing = folder.run(program, "", {"data=timing"});
    check_passes(real);
    for (const char* field : {"time_ns", "counters", "program"}) {
      CHECK(real.at(field) == timing.at(field));
    }
    folder.write("result.json", real.dump());
    CHECK(folder.laegis("run result.json").status == 0);
  }
}

TEST_CASE("CUDA: a program migrates what the hand-written workload does") {
  const CudaFolder folder;
  folder.build("blur");
  const Json ours = folder.run("blur");
  const Json theirs = run({"workload.model=2dconv", "workload.n=1024"});
  CHECK(counter(ours, "driver.pages_h2d") == 1024);
  CHECK(counter(theirs, "driver.pages_h2d") == 1024);
  CHECK(static_cast<double>(counter(ours, "driver.batches")) ==
        Approx(counter(theirs, "driver.batches")).epsilon(0.25));
}

TEST_CASE("CUDA: kernel time follows instructions, sectors, dependent loads and residency") {
  const CudaFolder folder;
  folder.build("costs");
  const Sets machine{"gpu.clock=1GHz", "gpu.sm.count=1", "gpu.sm.operations_per_cycle=128",
                     "cuda.kernel_overhead=0ns", "cuda.load_latency=0cycles"};
  const auto ns = [&](const std::string& arguments, const Sets& more = {}) {
    return folder.run("costs", arguments, machine + more)
        .at("four_parts")
        .at("ket_ns")
        .get<double>();
  };
  // 8,192 threads do 5,000 multiply-adds each, on 64 lanes.
  CHECK(ns("arithmetic 50") == Approx(8192.0 * 5000 / 64).epsilon(0.05));
  CHECK(ns("chain 500", {"gpu.sm.memory_latency=400cycles"}) -
            ns("chain 500", {"gpu.sm.memory_latency=100cycles"}) ==
        Approx(501 * 300).epsilon(0.01));
  // 32 warps do 100 atomics each, whose lanes take turns at one word.
  CHECK(ns("tally 1") == Approx(32 * 100 * 32).epsilon(0.05));
  CHECK(ns("tally 32") < ns("tally 1") / 10);
  CHECK(counter(folder.run("costs", "download 65536"), "driver.pages_d2h") == 16);
  // An SM has 96 KiB, so these four blocks run in one turn or in four.
  CHECK(ns("resident 50000") / ns("resident 20000") == Approx(4).epsilon(0.25));

  const auto bytes = [&](int stride) {
    return counter(folder.run("costs", fmt::format("gather {}", stride)), "gpu.sm.bytes");
  };
  CHECK(bytes(0) == 4 * 32); // a sector for each block
  CHECK(bytes(1) == 1024 * 4);
  CHECK(bytes(100) == 1024 * 32);
}

} // namespace
} // namespace laegis::test

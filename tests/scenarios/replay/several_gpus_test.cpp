#include "tests/scenarios/replay/nsys_program.h"

namespace laegis::test {
namespace {

/// Two GPUs each run a kernel for 10 ms, and the first then sends 100 MB at 200 GB/s.
struct TwoGpuProfile : Folder {
  TwoGpuProfile() {
    TracedProgram program;
    program.call("cudaLaunchKernel", 5).kernel(7, 10'000);
    program.call("cudaMemcpyPeerAsync", 5)
        .transfer(10'004, 500, 1e8, "Device,Device", 7, "memcpy Peer-to-Peer");
    program.on_gpu(1).call("cudaLaunchKernel", 5).kernel(7, 10'000, 13, "ncclKernel_AllReduce");
    program.call("cudaDeviceSynchronize", 10'500);
    write("api.csv", program.api());
    write("gpu.csv", program.gpu());
  }

  Json replay(const Sets& sets) const {
    return run(Sets{"preset=h100", "data=timing", "gpu.count=2", "workload.model=nsys",
                    "workload.api_trace=" + path("api.csv"),
                    "workload.gpu_trace=" + path("gpu.csv")} +
               sets);
  }
  double ms(const Sets& sets) const { return replay(sets).at("time_ns").get<double>() / 1e6; }
};

TEST_CASE("A profile's GPUs each get their own work, and its peer copies take the chosen path") {
  const TwoGpuProfile profile;
  for (const char* model : {"peer.model=staged", "peer.model=nvlink"}) {
    CHECK(profile.ms({"scheme=plain", model}) == Approx(10.515).epsilon(0.002));
  }
  const Json linked = profile.replay({"scheme=baseline", "peer.model=nvlink"});
  CHECK(counter(linked, "gpu1.sm.blocks") == 1);
  CHECK(counter(linked, "peer.bytes") == 100'000'000);
  CHECK(linked.at("time_ns").get<double>() == Approx(10.56e6).epsilon(0.005));
  CHECK(contains(linked.at("warnings").dump(), "NCCL's kernels keep their traced time"));

  // A tag of 256 B on each of 390,625 packets, at 450 GB/s.
  CHECK(profile.ms({"scheme=baseline", "peer.model=nvlink-encrypted", "peer.tag_overhead=256B"}) -
            linked.at("time_ns").get<double>() / 1e6 ==
        Approx(0.222).epsilon(0.02));
  // The CPU deciphers and then enciphers it, at 3.36 GB/s or less.
  CHECK(profile.ms({"scheme=baseline", "peer.model=staged"}) > 10 + 2 * 100 / 3.36);
}

TEST_CASE("PyTorch's peer copies leave and reach the GPUs that they name") {
  const Folder folder;
  std::string events = R"({"traceEvents": [{})";
  for (int from = 0; from < 4; ++from) {
    events += fmt::format(
        R"kineto(,{{"ph": "X", "cat": "cuda_runtime", "name": "cudaMemcpyAsync", "pid": 1, "tid": 1,
        "ts": {0}0, "dur": 5, "args": {{"correlation": 1{0}}}}},
        {{"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy PtoP (Device -> Device)", "ts": {0}7,
        "dur": 300, "args": {{"correlation": 1{0}, "stream": 7, "bytes": 100000000,
        "fromDevice": {1}, "inDevice": {1}, "toDevice": {2}}}}})kineto",
        from + 1, from, from ^ 1);
  }
  const Json result = run({"preset=h100", "data=timing", "scheme=baseline", "gpu.count=4",
                           "peer.model=nvlink", "workload.model=profile",
                           "workload.trace=" + folder.write("pairs.json", events + "]}")});
  CHECK(result.at("figures").at("gpus_needed") == 4);
  CHECK(result.at("time_ns") < 450'000); // side by side
}

TEST_CASE("A profile with too few GPUs warns, and predict gives it enough") {
  const TwoGpuProfile profile;
  CHECK(contains(profile.replay({"gpu.count=1"}).at("warnings").dump(),
                 "the work of 2 GPUs is replayed on 1"));
  const Folder::Exit exit = profile.laegis("predict api.csv gpu.csv --json -");
  CHECK(contains(exit.err, "gpu.count=2, peer.model=nvlink"));
  CHECK(counter(Json::parse(exit.out).at("runs").at("baseline"), "peer.bytes") == 100'000'000);
  CHECK_FALSE(contains(profile.laegis("predict api.csv gpu.csv --set preset=b200").err,
                       "gpu.count=2, peer.model"));
}

} // namespace
} // namespace laegis::test

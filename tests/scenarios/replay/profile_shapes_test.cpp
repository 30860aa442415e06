#include "tests/scenarios/replay/nsys_program.h"

// Shapes of real profiles that the preset's own costs would distort. Times are in microseconds.
namespace laegis::test::profile_shapes {
namespace {

Json under(const std::string& scheme, const TracedProgram& program) {
  const Folder folder;
  return run({"preset=h100", "data=timing", "scheme=" + scheme, "workload.model=nsys",
              "workload.api_trace=" + folder.write("api.csv", program.api()),
              "workload.gpu_trace=" + folder.write("gpu.csv", program.gpu())});
}
double length_of(const Json& result) { return result.at("time_ns").get<double>() / 1e3; }
bool is_warned(const Json& result, const std::string& words) {
  return contains(result.value("warnings", Json()).dump(), words);
}

TracedProgram repeated(int times, const std::function<void(TracedProgram&)>& step) {
  TracedProgram program;
  for (int i = 0; i < times; ++i) {
    step(program);
  }
  return program;
}

TEST_CASE("a GPU that is faster than the preset's keeps its times without CC") {
  const std::map<std::string, std::function<void(TracedProgram&)>> steps{
      {"a link of 55 GB/s", [](auto& p) { p.call("cudaMemcpy", 1005).upload(3, 1000, 55e6); }},
      {"the same, queued",
       [](auto& p) {
         p.call("cudaMemcpyAsync", 3).upload(5, 1000, 55e6).call("cudaStreamSynchronize", 1004);
       }},
      {"both directions at once",
       [](auto& p) {
         p.call("cudaMemcpyAsync", 3).upload(5, 1000, 40e6, 8);
         p.call("cudaMemcpyAsync", 3)
             .download(5, 1000, 40e6, 9)
             .call("cudaDeviceSynchronize", 1004);
       }},
      {"pageable memory at 20 GB/s",
       [](auto& p) { p.call("cudaMemcpy", 1005).upload(3, 1000, 20e6, 7, "Pageable"); }},
      {"a kernel every 2.5 us", [](auto& p) { p.call("cudaLaunchKernel", 2.5).kernel(3, 1); }},
      {"a graph that starts within its call",
       [](auto& p) {
         p.call("cudaGraphLaunch", 150).kernel(20, 300).call("cudaStreamSynchronize", 172);
       }},
      {"a clock that is early", [](auto& p) {
         p.call("cudaLaunchKernel", 5).kernel(-23, 100).call("cudaStreamSynchronize", 104);
       }}};
  for (const auto& [name, step] : steps) {
    TracedProgram program;
    program.compute(100);
    for (int i = 0; i < 200; ++i) {
      step(program);
    }
    const Json result = under("plain", program.call("cudaDeviceSynchronize", 2));
    CAPTURE(name);
    CHECK(length_of(result) == Approx(program.now() - 100).epsilon(0.03));
    CHECK(counter(result, "runtime.copy_bytes") ==
          result["figures"]["bytes_up"].get<Count>() +
              result["figures"]["bytes_down"].get<Count>());
  }
}

TEST_CASE("kernels of one stream that overlap take no longer than they did") {
  TracedProgram program;
  for (int i = 0; i < 100; ++i) {
    program.call("cudaLaunchKernel", 5).kernel(7 + 5 * i, 12); // every 10 us
  }
  CHECK(length_of(under("plain", program.call("cudaDeviceSynchronize", 511))) ==
        Approx(1011).epsilon(0.02));
}

TEST_CASE("a loop of polls is a wait, which what CC adds before it makes shorter") {
  const auto waiting_by = [](const std::string& function, int calls) {
    return repeated(10, [&](TracedProgram& program) {
      program.call("cudaLaunchKernel", 5).kernel(7, 1000);
      for (int i = 0; i < 50; ++i) {
        program.call("cudaLaunchKernel", 5).kernel(1003 - 3 * i, 1);
      }
      for (int i = 1; i <= calls; ++i) {
        program.call(function, 855.0 / calls, i < calls ? 600 : 0);
      }
    });
  };
  CHECK(length_of(under("baseline", waiting_by("cudaStreamQuery", 200))) ==
        Approx(length_of(under("baseline", waiting_by("cudaStreamSynchronize", 1)))).epsilon(0.01));
}

TEST_CASE("a call is known in any letter case, and one that is not known but waits is named") {
  const auto waiting_by = [](const std::string& function) {
    TracedProgram program;
    program.call("cudaLaunchKernel", 5).kernel(7, 5000).call(function, 5004);
    return under("baseline", program.call("cudaMemcpy", 10).download(5, 2, 8));
  };
  CHECK(length_of(waiting_by("CUDASTREAMSYNCHRONIZE")) ==
        length_of(waiting_by("cudaStreamSynchronize")));
  CHECK(is_warned(waiting_by("cudaStreamSynchr0nize"), "seem to wait for the GPU"));
  CHECK(contains(message_of<InputError>([&] { waiting_by("#REF!"); }), "spreadsheet's error"));
}

TEST_CASE("copies that the replay cannot charge are named") {
  TracedProgram program;
  program.call("cudaLaunchKernel", 5).kernel(7, 10).call("cudaMemcpy", 2000);
  CHECK(is_warned(under("baseline", program), "1 calls to copy or set memory without"));
  program.transfer(5, 1990, 1e6, "Pinned,Pinned", 7, "memcpy Host-to-Host");
  CHECK(is_warned(under("baseline", program), "left out: [CUDA memcpy Host-to-Host]"));
  program.call("cudaMemcpy", 50).transfer(5, 40, 1e6, "Pinned,Device", 7, "memcpy Host–to–Device");
  CHECK(under("baseline", program)["figures"]["bytes_up"] == 1'000'000);
}

TEST_CASE("a graph's copy does not hold the host until the graph has run") {
  TracedProgram program;
  program.call("cudaGraphLaunch", 10).kernel(12, 5000).download(5013, 2, 1000).compute(4900);
  const Json result = under("baseline", program.call("cudaStreamSynchronize", 107));
  CHECK(length_of(result) == Approx(5017).epsilon(0.02));
  CHECK(is_warned(result, "a graph's copies"));
}

TEST_CASE("a loader's copies that would not have held the other thread get a warning") {
  TracedProgram program =
      repeated(100, [](auto& p) { p.call("cudaLaunchKernel", 5).kernel(7, 90).compute(95); });
  program.call("cudaDeviceSynchronize", 2);
  CHECK_FALSE(is_warned(under("baseline", program), "threads"));
  program.on_thread(41, 1020).call("cudaMemcpyAsync", 1500).upload(5, 1490, 60e6, 9);
  CHECK(is_warned(under("baseline", program), "threads are replayed on one"));
}

TEST_CASE("a slow first call of a capture that begins in mid-run creates no context") {
  for (const char* first : {"cudaDeviceSynchronize", "cudaMalloc"}) {
    TracedProgram program;
    program.call(first, 15'000).call("cudaLaunchKernel", 5).kernel(7, 10);
    CHECK(under("baseline", program)["figures"]["context_creation_ns"] == 0);
  }
}

} // namespace
} // namespace laegis::test::profile_shapes

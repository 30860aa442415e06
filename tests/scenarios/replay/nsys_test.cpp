#include "platform/system/platform.h"
#include "tests/scenarios/replay/nsys_program.h"

namespace laegis::test {
namespace {

Sets naming(const std::string& api, const std::string& gpu) {
  return {"preset=h100", "workload.model=nsys", "workload.api_trace=" + api,
          "workload.gpu_trace=" + gpu};
}

Json replay(const std::string& api, const std::string& gpu, const Sets& sets = {"scheme=plain"}) {
  const Folder folder;
  return run(naming(folder.write("api.csv", api), folder.write("gpu.csv", gpu)) + sets);
}
Json replay(const TracedProgram& program, const std::string& scheme = "plain") {
  return replay(program.api(), program.gpu(), {"scheme=" + scheme});
}

std::string refusal(const std::string& api, const std::string& gpu) {
  return message_of<InputError>([&] { replay(api, gpu); });
}

double us(const Json& ns) { return ns.get<double>() / 1e3; }
double figure(const Json& result, const std::string& name) {
  return us(result.at("figures").at(name + "_ns"));
}
double time_of(const Json& result) { return us(result.at("time_ns")); }
double copying(const Json& result) { return us(result.at("counters").at("runtime.copy_ns")); }
double launching(const Json& result) { return us(result.at("counters").at("runtime.launch_ns")); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(contains(text, from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Every call is slower than the model's. The last copy first waits 2.9 ms for the kernels.
TracedProgram typical() {
  TracedProgram program;
  program.call("cudaMallocHost", 150'000).call("cudaMalloc", 200).compute(1000);
  program.call("cudaGetDeviceProperties_v2_v12000", 700);
  program.call("cudaMemcpy", 500).upload(20, 470, 10e6);
  program.call("cudaLaunchKernel", 20'000).kernel(20'002, 1000).compute(90);
  program.call("cudaLaunchKernel_v7000", 10).kernel(913, 2000);
  program.call("cudaMemcpy", 2950).download(2905, 1, 12);
  program.call("cudaFree", 100).call("cudaFree", 2, 1);
  return program;
}

TEST_CASE("without CC a replay gives back a trace whose calls are slower than the model's") {
  const Json plain = replay(typical());
  CHECK(copying(plain) == Approx(3450).margin(5));
  CHECK(launching(plain) == Approx(20'010).margin(1));
  CHECK(counter(plain, "runtime.copy_bytes") == 10'000'012);
  CHECK(figure(plain, "trace_time") == 23'550);
  CHECK(time_of(plain) == Approx(23'550).margin(5));
  CHECK(figure(plain, "context_creation") == 150'000);
  CHECK(figure(plain, "trace_whole_run") == 175'552);
  CHECK(figure(plain, "whole_run") == Approx(175'552).margin(5));
  CHECK(figure(plain, "allocation_calls") == 300);
  CHECK(figure(plain, "estimated_allocation_cost") == 0);
  CHECK(figure(plain, "unmodelled") == 700);
  CHECK(plain["figures"]["not_modelled"] == "cudaGetDeviceProperties (1, 0.700 ms)");
  CHECK(plain["figures"]["failed"] == "cudaFree with error 1 (1, 0.002 ms)");
  CHECK(plain["verified"].is_null());
  CHECK_FALSE(plain["figures"].contains("preset"));
}

TEST_CASE("CC adds to a traced copy what it adds to the same copy alone") {
  const auto alone = [](const std::string& scheme) {
    return copying(run({"preset=h100", "workload.model=memcpy", "workload.size=10000000B",
                        "data=timing", "scheme=" + scheme}));
  };
  TracedProgram program;
  program.call("cuMemAlloc_v2", 150'000).call("cuMemAlloc_v2", 200).call("cuMemAlloc_v2", 2);
  program.call("cuMemcpyHtoD_v2", 500).upload(20, 470, 10e6);
  const Sets sets{"scheme=baseline", "driver.secure_context=300ms", "cpu.hypercall=7us",
                  "driver.allocation_accesses=3"};
  const Json baseline = replay(program.api(), program.gpu(), sets);
  const double added = figure(baseline, "context_creation") - 150'000;
  CHECK(added == Approx(300'000).epsilon(0.05)); // and the sharing of its buffers
  CHECK(figure(baseline, "estimated_allocation_cost") > 3 * 7);
  CHECK(
      figure(baseline, "whole_run") ==
      Approx(150'202 + added + figure(baseline, "estimated_allocation_cost") + time_of(baseline)));
  CHECK_FALSE(baseline["figures"].contains("plain_error_percent"));

  const Json timing = replay(program.api(), program.gpu(), sets + Sets{"data=timing"});
  CHECK(timing["counters"] == baseline["counters"]);
  CHECK(copying(replay(program, "baseline")) ==
        Approx(500 + alone("baseline") - alone("plain")).epsilon(0.002));
}

TEST_CASE("plain's error shows a trace that the model cannot match") {
  TracedProgram program; // 100 GB/s, where half of the modelled link gives 21
  program.call("cudaMemcpy", 100).upload(1, 98, 10e6);
  const Json plain = replay(program.api(), program.gpu(), {"scheme=plain", "pcie.lanes=8"});
  CHECK(time_of(plain) == Approx(10e6 / 21e3).epsilon(0.1));
  CHECK(plain["figures"]["plain_error_percent"].get<double>() ==
        Approx(time_of(plain) - 100).margin(0.1));
}

TEST_CASE("a first launch keeps the trace's time, however short or long") {
  TracedProgram program;
  program.call("cudaMalloc", 60);
  program.call("cudaLaunchKernel", 12e6).kernel(12e6, 1, 7, "compiled just in time");
  program.call("cudaLaunchKernel", 20).kernel(21, 1, 7, "of the same module");
  CHECK(launching(replay(program)) == Approx(12e6 + 20).epsilon(0).margin(1));
}

TEST_CASE("a wait shrinks when CC delays the host, and is not counted as the call's own time") {
  TracedProgram program;
  program.call("cudaLaunchKernel_ptsz", 10).kernel(12, 10'000, 13);
  program.call("cudaMemcpyAsync", 10).upload(5, 240, 10e6, 14);
  program.call("cudaDeviceSynchronize", 9995);
  const Json baseline = replay(program, "baseline");
  CHECK(copying(baseline) > 10e6 / 3.36e3); // the cipher's time, which the kernel hides
  CHECK(time_of(baseline) == Approx(10'012).margin(100));
}

TEST_CASE("a kernel waits for a slower upload only if the trace orders them") {
  // On a link of 1 GB/s or less, the upload takes at least 4 ms in place of 0.1.
  const auto waited = [](int copy_stream, int kernel_stream, bool with_event) {
    TracedProgram program;
    program.call("cudaMemcpyAsync", 5).upload(5, 100, 4e6, copy_stream);
    if (with_event) {
      program.call("cudaEventRecord", 2).call("cudaStreamWaitEvent", 2);
    }
    program.call("cudaLaunchKernel", 6).kernel(105, 20'000, kernel_stream);
    program.call("cudaStreamSynchronize", 20'105);
    return time_of(replay(program.api(), program.gpu(),
                          {"scheme=plain", "pcie.lanes=1", "pcie.generation=3"})) > 24'000;
  };
  CHECK(waited(13, 13, false));
  CHECK_FALSE(waited(13, 14, false));
  CHECK(waited(13, 14, true));
  CHECK(waited(13, 7, false)); // the legacy default stream
}

TEST_CASE("events, polls, threads, graphs and a full GPU keep the trace's schedule") {
  std::map<std::string, TracedProgram> programs;
  const auto two_kernels = [&](const std::string& name, int stream) -> TracedProgram& {
    TracedProgram& program = programs[name];
    program.call("cudaLaunchKernel", 10).kernel(12, 1000, 13).call("cudaEventRecord", 2);
    return program.call("cudaLaunchKernel", 10).kernel(1002, 1000, stream);
  };
  two_kernels("event", 13).call("cudaEventSynchronize", 993).compute(3000);
  two_kernels("full GPU", 14).call("cudaDeviceSynchronize", 1995).compute(2000);
  two_kernels("free", 13).call("cudaFree", 2050).compute(2000);
  two_kernels("polls", 13).call("cudaStreamQuery", 2, 600).compute(1995).call("cudaStreamQuery", 2);
  two_kernels("threads", 13).call("cudaStreamSynchronize", 1995).on_thread(41, 500);
  programs["threads"].call("cudaLaunchKernel", 10).kernel(12, 3000, 14).on_thread(40, 4000);
  programs["graph"].call("cudaGraphLaunch_v10000", 10).kernel(12, 500).kernel(513, 500);
  programs["graph"].call("cudaMemsetAsync", 8).transfer(1005, 700, 1e9, "Device,", 7, "memset");
  programs["graph"]
      .call("cudaMemcpy", 8)
      .transfer(1699, 600, 1e9, "Device,Device", 7, "memcpy Device-to-Device");
  programs["graph"].call("cudaDeviceSynchronize", 2295);
  for (auto& [name, program] : programs) {
    CAPTURE(name);
    program.call("cudaMemcpy", 30).download(5, 1, 64);
    const Json plain = replay(program);
    CHECK(time_of(plain) == Approx(program.now()).margin(10));
    CHECK(plain["figures"]["failed_calls"] == 0);
    CHECK(plain["figures"].contains("threads") == (name == "threads"));
  }
}

TEST_CASE("a launch's wait for a full queue is recomputed") {
  TracedProgram program; // kernels of 100 us, of which 600 fit in the queue
  for (int i = 0; i < 900; ++i) {
    const double start = program.now();
    program.call("cudaLaunchKernel", i < 600 ? 6 : std::max(6.0, 10 + 102.0 * (i - 599) - start));
    program.kernel(8 + 102.0 * i - start, 100);
  }
  const Json plain = replay(program); // whose queue holds them all
  CHECK(figure(plain, "trace_launch_calls") > 30'000);
  CHECK(launching(plain) < 900 * 6 + 1);
  CHECK(time_of(plain) == Approx(900 * 102).epsilon(0.01));
}

TEST_CASE("migrations of managed memory are reported as not modelled") {
  TracedProgram program;
  program.call("cudaMallocManaged", 50).call("cudaLaunchKernel", 10).kernel(12, 900);
  program.transfer(50, 300, 2e6, "Managed,Managed", 7, "memcpy Unified Host-to-Device");
  const Json plain = replay(program);
  CHECK(plain["figures"]["not_modelled"] == "[CUDA memcpy Unified Host-to-Device] (1, 0.300 ms)");
  CHECK(plain["figures"].contains("managed_memory"));
  CHECK(counter(plain, "runtime.copies") == 0);
}

TEST_CASE("other versions, units and separators give the same replay") {
  TracedProgram program;
  program.call("cudaMemcpy", 250).upload(10, 200, 2'097'000, 7, "Pageable");
  program.call("cudaLaunchKernel", 10).kernel(12, 50).call("cudaMemcpy", 80).download(60, 2, 12);
  const Json expected = replay(program);
  const Json found = replay(
      "\xEF\xBB\xBFGenerating SQLite file\r\n\r\nName;CorrID;Duration (ms);Start (us)\r\n"
      "cudaMemcpy;1;0,25;0\r\n;;;\r\ncudaLaunchKernel;2;0,01;250\r\ncudaMemcpy;3;0,08;260\r\n",
      "Start(sec),Duration(nsec),CorrId,Bytes (KiB),Throughput (MBps),SrcMemKd,DstMemKd,Name\n"
      "0.000010,200000,1,2047.852,10485.000,Pageable,Device,[CUDA memcpy HtoD]\n"
      "0.000262,50000,2.0,None,None,None,None,\"f<int, \"\"a\"\">(int)\"\n"
      "0.000320,2000,3,0.012,6.000,Device,Pinned,[CUDA memcpy DtoH]");
  CHECK(counter(expected, "runtime.copy_bytes") == 2'097'012);
  CHECK(found["counters"] == expected["counters"]);
  Json figures = found["figures"];
  figures["traced_gpu"] = expected["figures"]["traced_gpu"]; // not every version names it
  CHECK(figures == expected["figures"]);
}

TEST_CASE("a cut, malformed or mismatched trace is refused with its line and the cause") {
  const std::string api = typical().api();
  const std::string gpu = typical().gpu();
  const auto before = [](const std::string& text, const std::string& word) {
    return text.substr(0, text.find(word));
  };
  const std::vector<std::array<std::string, 4>> cases{
      {gpu, api, "api.csv:1:", "swapped"},
      {before(api, "Kernel,"), gpu, "api.csv:6:", "cut short"},
      {api, before(gpu, "-to-Host"), "gpu.csv:5:", "cut short"},
      {replaced(api, ",700000,", ",soon,"), gpu, "api.csv:4:", "'soon'"},
      {replaced(api, "1,9,40", "1,9,41"), gpu, "api.csv:", "processes 40 (8 calls), 41 (1 calls)"},
      {replaced(api, "Start (ns)", "Start (ticks)"), gpu, "api.csv:1:", "'ticks'"},
      {api, replaced(gpu, "Pinned", "Pinnned"), "gpu.csv:2:", "'Pinnned' is none of"},
      {api, replaced(gpu, "[CUDA memcpy", "copy"), "gpu.csv:2:", "this row moves memory"},
      {api, replaced(gpu, "10.000,", "1e30,"), "gpu.csv:2:", "no GPU holds"},
      {api, replaced(gpu, "151920000", "101920000"), "gpu.csv:2:", "not from one run"},
      {api, replaced(gpu, "175405000", "275405000"), "gpu.csv:5:", "not from one run"},
      {before(api, "151900000"), before(gpu, "151920000"), "gpu.csv:", "nothing to replay"}};
  for (const auto& [bad_api, bad_gpu, place, cause] : cases) {
    const std::string message = refusal(bad_api, bad_gpu);
    CAPTURE(place, cause, message);
    CHECK((contains(message, place) && contains(message, cause)));
  }
}

TEST_CASE("a trace is refused as recorded under CC only if all the signs agree") {
  const auto program = [](double context, double launch, double copy, double lag) {
    TracedProgram traced;
    traced.call("cudaMalloc", context).call("cudaMemcpy", copy);
    traced.upload(copy + lag, 1, 800, 7, "Pageable").compute(50);
    return traced.call("cudaLaunchKernel", launch).kernel(launch + lag, 5);
  };
  const TracedProgram under_cc = program(1.1e6, 11, 30, 7);
  CHECK(contains(refusal(under_cc.api(), under_cc.gpu()), "creating the context took 1100 ms"));
  CHECK(replay(under_cc.api(), under_cc.gpu(), {"workload.assume_cc_off=true"})["figures"].contains(
      "looks_recorded_under_cc"));
  CHECK_NOTHROW(replay(under_cc.api(), replaced(under_cc.gpu(), "H100 NVL", "A100")));
  for (const TracedProgram& honest : {program(2e5, 11, 30, 7), program(1.1e6, 5, 30, 7),
                                      program(1.1e6, 11, 9, 7), program(1.1e6, 11, 30, 2)}) {
    CHECK_NOTHROW(replay(honest));
  }

  const std::string managed = replaced(typical().gpu(), "Pinned", "Managed");
  CHECK(contains(refusal(typical().api(), managed), "row 2 uses Managed memory"));
  CHECK_NOTHROW(replay(replaced(typical().api(), "cudaMalloc,", "cudaMallocManaged,"), managed));
}

TEST_CASE("a trace runs under compare, sweep and a repeated result, on either preset") {
  const Folder folder;
  folder.write("app/api.csv", typical().api());
  folder.write("app/gpu.csv", typical().gpu());
  folder.write("app/app.toml", "preset = 'h100'\n[workload]\nmodel = 'nsys'\n"
                               "api_trace = 'api.csv'\ngpu_trace = 'gpu.csv'\n");
  folder.write("study.toml", "scenario = 'app/app.toml'\n[axes]\nscheme = ['plain', 'baseline']\n");
  const Folder::Exit compared = folder.laegis("compare app/app.toml --json all.json");
  CHECK(compared.status == 0);
  CHECK(contains(compared.out, "plain_error_percent"));
  const Json baseline = Json::parse(folder.read("all.json"))["runs"]["baseline"];
  folder.write("baseline.json", baseline.dump());
  CHECK(contains(folder.laegis("run baseline.json").out, "The same as the earlier result"));
  CHECK(folder.laegis("sweep study.toml --out swept").status == 0);
  CHECK(contains(folder.read("swept/results.csv"), baseline["time_ns"].dump()));
  CHECK(contains(folder.laegis("run app/app.toml --set preset=isca26").out, "preset=h100"));

  folder.write("app/gpu.csv", typical().gpu() + "1,2");
  CHECK(folder.laegis("run baseline.json").status == 2);
  const Folder::Exit cut = folder.laegis("run app/app.toml --json cut.json");
  CHECK(cut.status == 2);
  CHECK(contains(cut.err, "gpu.csv:6:"));
  CHECK_FALSE(std::filesystem::exists(folder.path("cut.json")));
}

TEST_CASE("a Platform rehearses without the modules that its user has built") {
  struct Early : sc_core::sc_module {
    explicit Early(const sc_core::sc_module_name& name) : sc_module(name) {}
    sc_core::sc_in<bool> port{"port"};
  } early{"early"};
  const Folder folder;
  Platform platform{"", naming(folder.write("api.csv", typical().api()),
                               folder.write("gpu.csv", typical().gpu())) +
                            Sets{"scheme=plain"}};
  sc_core::sc_signal<bool> signal{"signal"};
  early.port.bind(signal);
  CHECK(time_of(Json::parse(platform.run().json)) == Approx(23'550).margin(5));
}

TEST_CASE("traces of a real H100 without CC predict its copy time with CC") {
  const std::string folder = LAEGIS_SOURCE "/../shared/data/nsys/";
  if (!std::filesystem::exists(folder)) {
    return skip("the H100's traces are not in " + folder);
  }
  const auto files = [&](const std::string& name) {
    return naming(folder + name + "_cuda_api_trace.csv", folder + name + "_cuda_gpu_trace.csv");
  };
  // Microseconds in cudaMemcpy under CC, from the artifact of Yang, Sonji and Jog (ISPASS 2025).
  const std::map<std::string, double> measured{
      {"pathfinder", 16'012}, {"kmeans", 6066}, {"particlefilter", 427}};
  for (const auto& [name, time] : measured) {
    CAPTURE(name);
    CHECK(copying(run(files(name + "-cc-off") + Sets{"scheme=baseline"})) ==
          Approx(time).epsilon(name == "particlefilter" ? 0.3 : 0.2)); // its copies are tiny
    CHECK_THROWS_AS(run(files(name + "-cc-on")), InputError);
  }
  for (const std::string name :
       {"pathfinder", "kmeans", "particlefilter", "3dconv", "fdtd-2d", "hotspot3d", "nw"}) {
    CAPTURE(name);
    const Json plain = run(files(name + "-cc-off") + Sets{"scheme=plain"});
    CHECK(time_of(plain) == Approx(figure(plain, "trace_time")).epsilon(0.05));
  }
}

TEST_CASE("a wait that returns just before its work ends, by the GPU's clock, is still a wait") {
  for (const std::string wait : {"cudaStreamSynchronize", "cudaEventSynchronize"}) {
    TracedProgram program;
    program.call("cudaLaunchKernel", 5).kernel(7, 10'000);
    program.call("cudaMemcpyAsync", 3).upload(10'004, 2, 8).call("cudaEventRecord", 1);
    program.call(wait, 9995); // 7 us early
    program.call("cudaLaunchKernel", 5).kernel(12, 10).call("cudaDeviceSynchronize", 20);
    CHECK(time_of(replay(program, "baseline")) == Approx(10'030).epsilon(0.02));
  }
}

TEST_CASE("a slow pageable upload keeps its time behind a busy stream") {
  TracedProgram program;
  program.call("cudaLaunchKernel", 5).kernel(7, 10'000);
  program.call("cudaMemcpyAsync", 15'000).upload(10'010, 4985, 10e6, 7, "Pageable");
  program.call("cudaStreamSynchronize", 2);
  CHECK(time_of(replay(program)) == Approx(15'005).epsilon(0.01));
}

TEST_CASE("a profile of HIP replays as CUDA's does, with a warning") {
  const TracedProgram program = typical();
  const Json hip = replay(replaced(replaced(program.api(), "_v7000", ""), ",cuda", ",hip"),
                          program.gpu(), {"scheme=baseline"});
  CHECK(time_of(hip) == time_of(replay(program, "baseline")));
  CHECK(contains(hip.at("warnings").dump(), "AMD"));
}

TEST_CASE("a call that lasts for hours replays") {
  TracedProgram program;
  program.call("cudaLaunchKernel", 5).kernel(7, 10).call("cudaGetLastError", 20 * 3600e6);
  program.call("cudaLaunchKernel", 5).kernel(7, 10).call("cudaDeviceSynchronize", 20);
  CHECK(time_of(replay(program)) == Approx(20 * 3600e6));
}

} // namespace
} // namespace laegis::test

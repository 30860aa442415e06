#include "tests/scenarios/replay/nsys_program.h"

// On h100, CC adds a hypercall of 6.5 us to a launch. Times are in microseconds.
namespace laegis::test::advice {
namespace {

struct Predicted {
  explicit Predicted(const TracedProgram& program) {
    folder.write("api.csv", program.api());
    folder.write("gpu.csv", program.gpu());
    exit = folder.laegis("predict api.csv gpu.csv --schemes plain,baseline --json j --html h");
    REQUIRE(exit.status == 0);
    json = Json::parse(folder.read("j"));
  }

  double time(const std::string& scheme) const {
    return json["runs"].at(scheme).at("time_ns").get<double>() / 1e3;
  }
  double saved_by(const std::string& change) const {
    return time("baseline") - json["advice"].at(change).at("time_ns").get<double>() / 1e3;
  }

  Folder folder;
  Folder::Exit exit{};
  Json json;
};

/// A launch every 15 us, of a kernel that is over before the next.
TracedProgram launches(int count, double pause = 10) {
  TracedProgram program;
  for (int i = 0; i < count; ++i) {
    program.call("cudaLaunchKernel", 5).kernel(7, 2, 7, "void n::add<b>(int)").compute(pause);
  }
  return program.call("cudaDeviceSynchronize", 2);
}

TEST_CASE("fusing saves the launch calls, and a graph the time between them too") {
  const Predicted predicted{launches(1001)};
  CHECK(predicted.saved_by("fuse-launches") == Approx(1000 * (5 + 6.5)).epsilon(0.02));
  // The kernels themselves are left, with a gap of a microsecond or two.
  CHECK(predicted.time("baseline") - predicted.saved_by("use-graphs") > 1001 * 2);
  CHECK(predicted.time("baseline") - predicted.saved_by("use-graphs") < 1001 * 4.5);
  CHECK(predicted.json["advice"].size() == 2);
  for (const std::string& text : {predicted.exit.out, predicted.folder.read("h")}) {
    CHECK(contains(text, "launch these from graphs"));
    CHECK(contains(text, "1000 × 'add'") != contains(text, "1000 × &#39;add&#39;"));
    CHECK(contains(text, "1001 × cudaLaunchKernel"));
    CHECK(contains(text, "times as long"));
  }
}

TEST_CASE("launches that the program's own work separates get no advice") {
  CHECK(Predicted{launches(20, 500)}.json["advice"].empty());
}

TEST_CASE("pinning saves a pageable copy's fixed cost, and none of its cipher") {
  TracedProgram program;
  for (int i = 0; i < 10; ++i) {
    program.call("cudaMemcpy", 120)
        .transfer(5, 110, 1e6, "Device,Pageable", 7, "memcpy Device-to-Host");
  }
  const Predicted predicted{program};
  CHECK(predicted.saved_by("pin-buffers") == Approx(10 * 10).epsilon(0.02));
  CHECK(predicted.json["advice"]["pin-buffers"]["changed"] == "10 × pageable download of 1 MB");
}

TEST_CASE("an upload on an idle stream lets the host's work overlap the kernel before it") {
  TracedProgram program;
  program.call("cudaLaunchKernel", 5).kernel(7, 10'000);
  program.call("cudaMemcpyAsync", 3).upload(10'004, 2, 1000).compute(9000);
  program.call("cudaStreamSynchronize", 1005);
  const Predicted predicted{program};
  CHECK(predicted.time("baseline") == Approx(19'000).epsilon(0.01));
  CHECK(predicted.saved_by("idle-stream") == Approx(9000).epsilon(0.01));
}

TEST_CASE("predict gives each warning once") {
  const std::string said = Predicted{launches(3)}.folder.laegis("predict api.csv gpu.csv").err;
  CHECK(contains(said, "creates the context"));
  CHECK(said.find("creates the context") == said.rfind("creates the context"));
}

} // namespace
} // namespace laegis::test::advice

#include "tests/platform/runs.h"

#include <fmt/format.h>

// Measured figures are from the artifact of Yang, Sonji and Jog (ISPASS 2025).
namespace laegis::test {
namespace {

Json on_h100(const std::string& workload, const std::string& scheme, const Sets& keys,
             const std::string& data = "timing") {
  Sets sets{"preset=h100", "data=" + data, "scheme=" + scheme, "workload.model=" + workload};
  for (const std::string& key : keys) {
    sets.push_back("workload." + key);
  }
  return run(sets);
}

double us(const Json& result) { return result.at("time_ns").get<double>() / 1e3; }
double figure(const Json& result, const std::string& name) { return result.at("figures").at(name); }

TEST_CASE("the H100's workloads verify their bytes and time the same without them") {
  const std::map<std::string, Sets> workloads{
      {"memcpy", {"size=300001B", "memory=pageable", "direction=d2h"}},
      {"overlap", {"size=1000003B", "streams=11", "kernel_time=50us"}},
      {"cnn-training", {"batch=13"}},
      {"llm-decode", {"batch=67", "graph=true"}}};
  for (const auto& [workload, keys] : workloads) {
    std::set<std::string> outputs;
    for (const std::string scheme : {"plain", "baseline", "laegis-ifn"}) {
      CAPTURE(workload, scheme);
      const Json real = on_h100(workload, scheme, keys, "real");
      CHECK(real["status"] == "ok");
      CHECK(real["verified"] == true);
      CHECK(on_h100(workload, scheme, keys)["time_ns"] == real["time_ns"]);
      outputs.insert(real["output_sha256"].get<std::string>());
    }
    CHECK(outputs.size() == 1);
  }
}

TEST_CASE("a 16 MiB upload has an H100's bandwidth") {
  const auto rate = [](const char* scheme, const std::string& memory) {
    const Json result = on_h100("memcpy", scheme,
                                {"size=16MiB", "memory=" + memory,
                                 memory == "pinned" ? "repeated=true" : "repeated=false"});
    CHECK(figure(result, "gb_per_s") == Approx(16777.216 / us(result)).epsilon(1e-3));
    return figure(result, "gb_per_s");
  };
  CHECK(rate("plain", "pinned") == Approx(42.88).epsilon(0.1));
  CHECK(rate("plain", "pageable") == Approx(10.50).epsilon(0.1));
  CHECK(rate("baseline", "pinned") == Approx(3.00).epsilon(0.1));
  CHECK(rate("baseline", "pageable") == Approx(2.66).epsilon(0.1));
}

TEST_CASE("under CC a repeated copy is faster, if the CPU's cache holds its buffer") {
  const auto gain = [](const char* scheme, const Sets& keys) {
    return us(on_h100("memcpy", scheme, keys)) -
           us(on_h100("memcpy", scheme, keys + Sets{"repeated=true"}));
  };
  constexpr double first_call = 15.5;
  CHECK(gain("baseline", {"size=16MiB"}) == Approx(first_call + 4096 * 0.264).epsilon(0.01));
  CHECK(gain("baseline", {"size=16MiB", "direction=d2h"}) ==
        Approx(first_call + 4096 * 0.410).epsilon(0.01));
  CHECK(gain("baseline", {"size=200MiB"}) == Approx(first_call).margin(1));
  CHECK(gain("ideal", {"size=16MiB"}) == Approx(first_call).margin(1));
  CHECK(gain("plain", {"size=16MiB"}) == Approx(0).margin(1));
}

TEST_CASE("kernels hide their launches until they are shorter than a launch") {
  for (const auto& [scheme, launch_us] : {std::pair{"plain", 4.92}, {"baseline", 11.87}}) {
    CAPTURE(scheme);
    const Json few = on_h100("fusion", scheme, {"kernel_time=4ms", "launches=8"});
    const Json many = on_h100("fusion", scheme, {"kernel_time=4ms", "launches=2000"});
    CHECK(few["four_parts"]["ket_ns"] == 4'000'000);
    CHECK(many["four_parts"]["ket_ns"] == 4'000'000);
    CHECK(us(few) == Approx(4000).epsilon(0.05));
    CHECK(us(many) == Approx(2000 * launch_us).epsilon(0.15));
  }
}

TEST_CASE("streams hide copies without CC and only kernels with it") {
  const auto speedup = [](const char* scheme, const std::string& kernel_time) {
    const Sets keys{"size=32MiB", "streams=8", "kernel_time=" + kernel_time};
    return us(on_h100("overlap", scheme, keys + Sets{"sequential=true"})) /
           us(on_h100("overlap", scheme, keys));
  };
  // The link's two directions work at once, but one thread enciphers both.
  CHECK(speedup("plain", "1us") > 1.6);
  CHECK(speedup("baseline", "1us") == Approx(1).epsilon(0.03));
  // Two kernels run at once.
  CHECK(speedup("plain", "200ms") == Approx(2).epsilon(0.02));
  CHECK(speedup("baseline", "200ms") == Approx(2).epsilon(0.02));
}

TEST_CASE("the training step has the size of VGG16") {
  const Json step = on_h100("cnn-training", "plain", {"batch=64"});
  // The convolutions have 14,714,688 parameters, and make 313,196,544 products for an image.
  constexpr double linear = 512 * 4096 + 4096 * 4096 + 4096 * 100;
  CHECK(figure(step, "parameters") == 14'714'688 + 2 * 4224 + linear + 2 * 4096 + 100);
  CHECK(figure(step, "flops") == Approx(3 * 2 * 64 * (313'196'544 + linear)).epsilon(0.005));
  CHECK(counter(step, "runtime.launches") == step["figures"]["kernels"]);
  CHECK(counter(step, "runtime.copy_bytes") == 64 * (3072 * 4 + 8) + 4);
  CHECK(figure(step, "images_per_s") == Approx(64e6 / us(step)).epsilon(1e-3));

  const Json half = on_h100("cnn-training", "plain", {"batch=64", "precision=fp16"});
  const Json mixed = on_h100("cnn-training", "plain", {"batch=64", "precision=amp"});
  CHECK(counter(half, "runtime.copy_bytes") == 64 * (3072 * 2 + 8) + 4);
  CHECK(counter(mixed, "runtime.copy_bytes") == counter(step, "runtime.copy_bytes"));
  CHECK(counter(mixed, "runtime.launches") == counter(step, "runtime.launches") + 2 * 16 + 1);
}

TEST_CASE("the decode step has the size of Llama-3-8B and reads its weights once") {
  const Sets keys{"batch=1", "graph=true", "kernel_floor=0ns", "memory_rate=1TB/s"};
  const Json step = on_h100("llm-decode", "plain", keys);
  CHECK(figure(step, "parameters") == 8'030'261'248);
  constexpr double without_embedding = 8'030'261'248 - 128'256 * 4096;
  CHECK(figure(step, "flops") == Approx(2 * without_embedding).epsilon(0.01));
  CHECK(us(step) == Approx(2 * without_embedding / 1e6).epsilon(0.01));
  CHECK(counter(step, "runtime.launches") == 1);
  CHECK(us(on_h100("llm-decode", "plain", keys + Sets{"precision=int4"})) < us(step) / 3);
  CHECK(counter(on_h100("llm-decode", "plain", {}), "runtime.launches") == 32 * 10 + 4);
}

TEST_CASE("a sweep shows the rate that its runs report") {
  const Folder folder;
  const Folder::Exit exit = folder.laegis("sweep memcpy --out out --set workload.size=1MiB");
  const double rate = figure(on_h100("memcpy", "baseline", {"size=1MiB"}), "gb_per_s");
  CHECK(exit.status == 0);
  CHECK(exit.out.find(fmt::format(" {:.2f} ", rate)) != std::string::npos);
  CHECK(folder.read("out/report.html").find(fmt::format(">{:.2f}<", rate)) != std::string::npos);
  CHECK(folder.read("out/results.csv").find(fmt::format(",{},", rate)) != std::string::npos);
}

} // namespace
} // namespace laegis::test

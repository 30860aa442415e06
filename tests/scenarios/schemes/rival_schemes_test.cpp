#include "models/base/config/registry.h"
#include "tests/platform/runs.h"

#include <set>

namespace laegis::test {
namespace {

using Table = std::map<std::string, Sets>;

// Each of these spans more than two 2 MiB blocks, so that half the memory is too little.
const Table dense{{"2dconv", {"workload.n=731"}},
                  {"3dconv", {"workload.n=83"}},
                  {"atax", {"workload.n=301"}},
                  {"bicg", {"workload.n=301"}},
                  {"fdtd-2d", {"workload.n=101", "workload.steps=2"}},
                  {"gemm", {"workload.n=101"}},
                  {"hotspot", {"workload.n=101"}},
                  {"nw", {"workload.n=731"}},
                  {"pathfinder", {"workload.n=1009"}},
                  {"srad", {"workload.n=101"}},
                  {"syrk", {"workload.n=725"}},
                  {"triad", {"workload.n=30011"}}};
const Table networks{{"backprop", {"workload.n=3001"}},
                     {"cnn", {"workload.n=2", "workload.steps=2"}},
                     {"flashattention", {"workload.n=2", "workload.sequence_length=131"}}};
const Table sparse{{"bfs", {"workload.n=5003"}},
                   {"color", {"workload.n=71"}},
                   {"pagerank", {"workload.n=5003", "workload.iterations=2"}},
                   {"spmv", {"workload.n=5003"}},
                   {"sssp", {"workload.n=5003"}}};
const Table shared_with_host{{"pingpong", {"workload.n=1031", "workload.rounds=2"}},
                             {"reuse", {"workload.n=1100009"}}};

const Table copying{{"allreduce", {"workload.n=100003", "workload.memory=device"}},
                    {"halo", {"workload.n=301", "workload.memory=device"}},
                    {"cnn-training", {"workload.batch=2"}},
                    {"kv-swap", {"workload.cache_size=64KiB", "workload.steps=4"}},
                    {"llm-decode", {"workload.batch=2"}},
                    {"memcpy", {"workload.size=3000001B"}},
                    {"odd-copies", {}},
                    {"overlap", {"workload.size=1MiB"}}};

const Sets half_memory{"driver.memory_limit=50%"};

Sets sets_of(const Table& table, const std::string& workload) {
  return table.at(workload) + Sets{"workload.model=" + workload};
}

Json run_ok(const Sets& sets) {
  Json result = run(sets);
  CAPTURE(sets, result.at("message"));
  REQUIRE(result.at("status") == "ok");
  return result;
}

Json check_output(const Sets& sets, const Json& plain) {
  CAPTURE(sets);
  Json result = run_ok(sets);
  CHECK(result.at("verified") == true);
  CHECK(result.at("output_sha256") == plain.at("output_sha256"));
  return result;
}

void check_managed(const Table& table) {
  for (const auto& [workload, size] : table) {
    const Sets sets = sets_of(table, workload);
    const Json plain = run_ok(sets + Sets{"scheme=plain"});
    for (const char* scheme : {"scheme=lite", "scheme=pssm"}) {
      CAPTURE(workload, scheme);
      check_output(sets + Sets{scheme}, plain);
      const Json squeezed = check_output(sets + Sets{scheme} + half_memory, plain);
      CHECK(counter(squeezed, "driver.evictions") > 0);
    }
  }
}

TEST_CASE("Rival schemes are tested on every workload of the GPU's") {
  // Two have tests of their own below, four need a user's file, and one a second GPU.
  std::set<std::string> covered{"peer-copy", "fusion", "page-trace", "accelsim",
                                "nsys",      "cuda",   "profile"};
  for (const Table* table : {&dense, &networks, &sparse, &shared_with_host, &copying}) {
    for (const auto& [workload, size] : *table) {
      covered.insert(workload);
    }
  }
  std::set<std::string> registered;
  for (const Variant* variant : Registry::instance().variants_of("workload")) {
    if (const auto name = variant->model.name;
        !name.starts_with("host-") && !name.starts_with("test-")) {
      registered.emplace(name);
    }
  }
  CHECK(covered == registered);
}

TEST_CASE("Rival schemes give plain's output for dense kernels") { check_managed(dense); }

TEST_CASE("Rival schemes give plain's output for neural networks") { check_managed(networks); }

TEST_CASE("Rival schemes give plain's output for sparse kernels") { check_managed(sparse); }

TEST_CASE("Rival schemes give plain's output for pages that both processors write") {
  check_managed(shared_with_host);
}

TEST_CASE("Rival schemes give plain's output for explicit copies") {
  for (const auto& [workload, size] : copying) {
    const Sets sets = sets_of(copying, workload);
    const Json plain = run_ok(sets + Sets{"scheme=plain"});
    for (const char* scheme : {"scheme=lite", "scheme=pssm"}) {
      check_output(sets + Sets{scheme}, plain);
    }
  }
}

TEST_CASE("Rival schemes replay a page trace, which has no output to verify") {
  const Sets trace{"workload.model=page-trace",
                   "workload.trace=" LAEGIS_SOURCE "/scenarios/samples/page-trace.csv"};
  const Json plain = run_ok(trace + Sets{"scheme=plain"});
  for (const char* scheme : {"scheme=lite", "scheme=pssm"}) {
    CAPTURE(scheme);
    const Json result = run_ok(trace + Sets{scheme});
    CHECK(counter(result, "driver.pages_h2d") == counter(plain, "driver.pages_h2d"));
    CHECK(counter(run_ok(trace + Sets{scheme} + half_memory), "driver.evictions") > 0);
  }
}

TEST_CASE("Rival schemes run kernels that touch no memory") {
  for (const char* scheme : {"scheme=lite", "scheme=pssm"}) {
    const Json result = run_ok(
        {scheme, "workload.model=fusion", "workload.launches=4", "workload.kernel_time=4ms"});
    CHECK(counter(result, "runtime.launches") == 4);
    CHECK(result.at("time_ns") >= 4'000'000);
  }
}

const std::vector<Sets> few{sets_of(dense, "triad"), sets_of(sparse, "bfs"),
                            sets_of(sparse, "pagerank")};

const Sets pad_inputs{"runtime.allocator.selective=false"};
const Sets partly{"promises.confidentiality=false", "promises.hbm_confidentiality=false"};
const Sets only_inputs = partly + Sets{"runtime.allocator.encrypt=input"};
const Sets only_outputs = partly + Sets{"runtime.allocator.encrypt=output"};

TEST_CASE("Rival schemes: each option of LITE gives plain's output") {
  for (const Sets& sets : few) {
    const Json plain = run_ok(sets + Sets{"scheme=plain"});
    for (const Sets& option :
         {Sets{"driver.transfer.tweak=physical"}, pad_inputs, only_inputs, only_outputs}) {
      const Sets lite = sets + Sets{"scheme=lite"} + option;
      CAPTURE(lite);
      check_output(lite, plain);
      CHECK(counter(check_output(lite + half_memory, plain), "driver.evictions") > 0);
    }
  }
}

TEST_CASE("Rival schemes give the same output behind an L2, and time the same without data") {
  for (const char* scheme : {"scheme=baseline", "scheme=lite", "scheme=pssm"}) {
    const Sets bare = sets_of(sparse, "bfs") + Sets{scheme} + half_memory;
    const Sets cached = bare + Sets{"gpu.l2.model=sectored", "gpu.l2.size=16KiB"};
    const Json real = check_output(cached, run_ok(bare));
    CHECK(counter(real, "gpu.l2.hits") > 0);
    CHECK(run_ok(cached + Sets{"data=timing"}).at("counters") == real.at("counters"));
  }
}

TEST_CASE("Rival schemes time the same without data") {
  for (const Sets& workload : few) {
    for (const char* scheme : {"scheme=lite", "scheme=pssm"}) {
      for (const Sets& memory : {Sets{}, half_memory}) {
        const Sets sets = workload + Sets{scheme} + memory;
        CAPTURE(sets);
        const Json real = run_ok(sets);
        const Json timing = run_ok(sets + Sets{"data=timing"});
        CHECK(timing.at("time_ns") == real.at("time_ns"));
        CHECK(timing.at("counters") == real.at("counters"));
      }
    }
  }
}

TEST_CASE("Rival schemes: padding adds what each irregular element lacks of 16 bytes") {
  constexpr Count n = 4096;
  const auto allocated = [](const std::string& workload, const Sets& sets) {
    return counter(run_ok(sets + Sets{"workload.model=" + workload,
                                      "workload.n=" + std::to_string(n), "data=timing"}),
                   "runtime.allocated_bytes");
  };
  const auto added = [&](const std::string& workload, const Sets& options) {
    return allocated(workload, Sets{"scheme=lite"} + options) -
           allocated(workload, {"scheme=plain"});
  };
  // A graph's edges are drawn at random, and take what its other arrays leave, 4 B each.
  const auto edges = [&](const std::string& workload, Count others) {
    return (allocated(workload, {"scheme=plain"}) - others) / 4;
  };

  CHECK(allocated("triad", {"scheme=lite"}) == 12 * n);
  CHECK(added("triad", {}) == 0);
  CHECK(added("triad", pad_inputs) == 0);
  CHECK(added("spmv", {}) == 0);
  CHECK(added("spmv", pad_inputs) == 12 * n); // x

  // Three masks of bytes, costs of 4 B, and one flag. The host's data is in all but a mask and the
  // flag.
  constexpr Count bfs_written = (3 * 15 + 12) * n + 15;
  const Count bfs_read = 8 * n + 12 * edges("bfs", (8 + 3 + 4) * n + 1);
  CHECK(added("bfs", {}) == bfs_written);
  CHECK(added("bfs", pad_inputs) == bfs_written + bfs_read);
  CHECK(added("bfs", only_inputs) == (2 * 15 + 12) * n);
  CHECK(added("bfs", only_outputs + pad_inputs) == bfs_written);

  // Atomics add to one array of 4 B.
  CHECK(added("pagerank", {}) == 12 * n);
  CHECK(added("pagerank", pad_inputs) == 12 * n + 12 * edges("pagerank", (8 + 4 + 4) * n));
  CHECK(added("pagerank", only_inputs) == 0);

  // Two distances of 4 B and a mask; an offset, two edges and two weights.
  CHECK(added("sssp", {}) == (2 * 12 + 15) * n);
  CHECK(added("sssp", pad_inputs) == (2 * 12 + 15 + 5 * 12) * n);
}

} // namespace
} // namespace laegis::test

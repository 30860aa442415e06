// Measures the platform's speed and memory against its targets. Arguments choose the cases.
// A missed target is a result, and only a run that fails makes the exit status 1.

#include "models/base/config/value.h"
#include "models/base/util/text.h"
#include "tests/bench/floors.h"
#include "tests/bench/measure.h"
#include "tests/bench/profiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace laegis::bench {
namespace {

using Sets = std::vector<std::string>;

constexpr int rounds = 5;
constexpr Bytes usual = 256_MiB;
constexpr Seconds peer{145}; // the LÆGIS artifact's simulator, on a 2.6 GHz Xeon

Sets sized(const std::string& workload, Bytes footprint, Sets more = {}) {
  more.insert(more.end(),
              {"workload.model=" + workload, "workload.footprint=" + to_text(footprint)});
  return more;
}

double mib(Bytes size) { return static_cast<double>(size.value) / (1 << 20); }

struct Target {
  enum class Bound : std::uint8_t { at_most, at_least } bound;
  double ratio;
};

Target at_most(double ratio) { return {Target::Bound::at_most, ratio}; }
Target at_least(double ratio) { return {Target::Bound::at_least, ratio}; }

/// One row: `above / below`, both in `unit`, against a target.
void report(const std::string& what, double above, double below, std::string_view unit,
            Target target) {
  const double ratio = above / below;
  const bool upper = target.bound == Target::Bound::at_most;
  fmt::print("{:<58} {:>9.4g} / {:<9.4g} {:<4} = {:>7.2f}   {} {:<5} {}\n", what, above, below,
             unit, ratio, upper ? "<=" : ">=", target.ratio,
             (upper ? ratio <= target.ratio : ratio >= target.ratio) ? "met" : "MISSED");
}

void report(const std::string& what, Seconds above, Seconds below, Target target) {
  report(what, above.count(), below.count(), "s", target);
}

void require_same_output(const Sample& one, const Sample& other) {
  if (one.output_sha256 != other.output_sha256) {
    throw std::runtime_error("two jobs that are compared gave different bytes");
  }
}

void against_the_floor() {
  for (const std::string scheme : {"baseline", "laegis-ifn"}) {
    const Job timing = program(sized("triad", usual, {"scheme=" + scheme, "data=timing"}));
    const auto counters = timing().counters;
    const Extras extras{true, counters.at("gpu.fault_buffer.faults"), counters.at("driver.faults")};
    const std::vector found = fastest({native([=] { return triad_floor(usual, extras); }),
                                       program(sized("triad", usual, {"scheme=" + scheme})), timing,
                                       native([] { return triad_floor(usual, {}); })},
                                      2 * rounds);
    require_same_output(found[0], found[1]);
    require_same_output(found[3], found[1]);
    report("triad 256MiB, " + scheme + ": real data / floor, CPU", found[1].cpu, found[0].cpu,
           at_most(1.25));
    report("triad 256MiB, " + scheme + ": real data / floor, wall", found[1].wall, found[0].wall,
           at_most(0.8));
    report("triad 256MiB, " + scheme + ": real data / bare floor", found[1].wall, found[3].wall,
           at_most(1.5));
    report("triad 256MiB, " + scheme + ": real data / timing mode", found[1].wall, found[2].wall,
           at_least(10));
  }
}

void memory_encryption() {
  const std::vector found = fastest(
      {native([] { return xts_by_lines(usual); }), native([] { return xts_by_pages(usual); })},
      3 * rounds);
  require_same_output(found[0], found[1]);
  report("XTS: Crypto++ line by line / TME-MK by pages", found[0].wall, found[1].wall, at_least(3));
}

void against_the_peer() {
  const std::vector found =
      fastest({program({"workload.model=2dconv", "workload.n=512"})}, 3 * rounds);
  report("2dconv 512 x 512: the paper's simulator / ours", peer, found[0].wall, at_least(2000));
}

void cuda_programs() {
  const std::string blur = LAEGIS_BENCH_FOLDER "/blur";
  build_cuda(LAEGIS_SOURCE "/scenarios/examples/cuda/blur.cu", blur);
  const auto sided = [&](const std::string& side, Sets more = {}) {
    more.insert(more.end(),
                {"workload.model=cuda", "workload.program=" + blur, "workload.arguments=" + side});
    return program(more);
  };
  report("CUDA 2dconv 512 x 512: the paper's simulator / ours", peer,
         fastest({sided("512")}, 3 * rounds)[0].wall, at_least(300));
  const Sets plain{"scheme=plain", "runtime.preload=true"};
  const std::vector found =
      fastest({sided("6476", plain), sided("2048", plain), sided("6476"), sided("2048")}, 3);
  report("CUDA 2dconv 320MiB, plain HBM: million accesses / second",
         static_cast<double>(found[0].counters.at("cuda.accesses")) / 1e6, found[0].wall.count(),
         "", at_least(50));
  report("CUDA 2dconv: 320MiB / 32MiB", found[2].wall, found[3].wall, at_most(12));
  report("CUDA 2dconv, memory: 320MiB / 32MiB", mib(found[2].peak_memory),
         mib(found[3].peak_memory), "MiB", at_most(12));
}

void profiles() {
  const std::filesystem::path folder = LAEGIS_BENCH_FOLDER "/profiles";
  for (const std::string format : {"csv", "sqlite", "json"}) {
    std::filesystem::create_directories(folder);
    const auto replay = [&](Count launches) {
      Sets sets = write_profile(folder / std::to_string(launches), format, launches);
      sets.insert(sets.end(), {"preset=h100", "scheme=baseline", "data=timing"});
      return program(sets);
    };
    const std::vector found = fastest({replay(1'000'000), replay(100'000)}, 2);
    const std::string name = "profile as " + format;
    report(name + ": a million launches / a tenth", found[0].wall, found[1].wall, at_most(12));
    report(name + ": the same in memory", mib(found[0].peak_memory), mib(found[1].peak_memory),
           "MiB", at_most(12));
    report(name + ": memory / 200MiB", mib(found[0].peak_memory), 200, "MiB", at_most(1));
    std::filesystem::remove_all(folder);
  }
}

void against_the_release() {
  const char* release = std::getenv("LAEGIS_BENCH_RELEASE");
  if (release == nullptr) {
    fmt::print("release: skipped, since LAEGIS_BENCH_RELEASE does not name a program of 0.1.0\n");
    return;
  }
  const auto compare = [&](const std::string& name, const Sets& arguments, int turns,
                           double times) {
    const std::vector found = fastest({command(release, arguments), command("", arguments)}, turns);
    report(name + ": 0.1.0 / ours", found[0].wall, found[1].wall, at_least(times));
  };
  const auto run_of = [](const Sets& sets) {
    Sets arguments{"run", "--set", "data=timing"};
    for (const std::string& set : sets) {
      arguments.insert(arguments.end(), {"--set", set});
    }
    return arguments;
  };
  compare("triad 1GiB, timing mode", run_of(sized("triad", 1_GiB)), rounds, 5);
  compare("the study isca26", {"sweep", "isca26", "--out", "OUT"}, 2, 3);
  const std::filesystem::path folder = LAEGIS_BENCH_FOLDER "/profiles";
  std::filesystem::create_directories(folder);
  Sets replay = write_profile(folder / "release", "csv", 1'000'000);
  replay.insert(replay.end(), {"preset=h100", "scheme=baseline"});
  compare("a million launches from CSV", run_of(replay), 2, 3);
  std::filesystem::remove_all(folder);
}

void scaling() {
  constexpr Bytes small = 64_MiB;
  for (const std::string workload : {"triad", "2dconv"}) {
    const Sets half{"driver.memory_limit=50%"};
    const std::vector found =
        fastest({program(sized(workload, small * 10)), mean_of(10, program(sized(workload, small))),
                 program(sized(workload, small * 10, half)), program(sized(workload, small, half))},
                3);
    const auto per_page = [](const Sample& run) {
      const Count pages = run.counters.at("driver.pages_h2d") + run.counters.at("driver.pages_d2h");
      return 1e6 * run.wall.count() / static_cast<double>(pages);
    };
    report(workload + ": 640MiB / 64MiB", found[0].wall, found[1].wall, at_most(11));
    report(workload + " 640MiB: memory / footprint", mib(found[0].peak_memory), mib(small * 10),
           "MiB", at_most(1.3));
    report(workload + " at 50% memory, a migrated page: 640MiB / 64MiB", per_page(found[2]),
           per_page(found[3]), "us", at_most(1.2));
  }
}

void several_gpus() {
  for (const std::string data : {"real", "timing"}) {
    for (const std::string link : {"staged", "nvlink-encrypted"}) {
      constexpr Bytes each = 64_MiB;
      const std::vector found = fastest(
          {program(sized("halo", each * 8, {"data=" + data, "gpu.count=8", "peer.model=" + link})),
           mean_of(8, program(sized("halo", each, {"data=" + data})))},
          rounds);
      const std::string name = fmt::format("halo, {}, {}: 8 GPUs / 1", data, link);
      report(name, found[0].wall, found[1].wall, at_most(10));
      report(name + ", memory", mib(found[0].peak_memory), mib(found[1].peak_memory), "MiB",
             at_most(10));
    }
  }
}

void graph_scaling() {
  static constexpr Bytes small = 16_MiB;
  const std::vector found =
      fastest({program(sized("bfs", small * 10)), program(sized("bfs", small)),
               native([] { return bfs_reference(small * 10); }),
               native([] { return bfs_reference(small); })},
              3);
  require_same_output(found[0], found[2]);
  report("bfs from 16MiB to 160MiB: our growth / the reference's", found[0].wall / found[1].wall,
         found[2].wall / found[3].wall, "x", at_most(1.2));
}

void tracing() {
  const auto triad = [](Bytes footprint, bool traced) {
    return program(sized("triad", footprint, {"data=timing"}), traced);
  };
  const std::vector found = fastest(
      {triad(usual * 10, true), triad(usual * 10, false), triad(usual, true), triad(usual, false)},
      3);
  report("triad 2560MiB, timing mode: --trace / without", found[0].wall, found[1].wall,
         at_most(1.5));
  const auto added = [&](std::size_t traced) {
    return mib(found[traced].peak_memory) - mib(found[traced + 1].peak_memory);
  };
  fmt::print("--trace adds {:.1f} MiB of memory at 256MiB, and {:.1f} MiB at 2560MiB\n", added(2),
             added(0));
}

void driver_checks() {
  for (const auto& [name, sets] :
       {std::pair{"triad 1GiB, timing mode", sized("triad", 1_GiB, {"data=timing"})},
        {"triad 512MiB at 50%, timing mode, baseline",
         sized("triad", 512_MiB, {"data=timing", "scheme=baseline", "driver.memory_limit=50%"})},
        {"bfs 32MiB, timing mode", sized("bfs", 32_MiB, {"data=timing"})},
        {"triad 128MiB, real data", sized("triad", 128_MiB)}}) {
    Sets unchecked = sets;
    unchecked.emplace_back("driver_checks=false");
    const std::vector found = fastest({program(sets), program(unchecked)}, 2 * rounds);
    report(std::string{name} + ": checks / none", found[0].wall, found[1].wall, at_most(1.05));
  }
}

void oversubscribed() {
  constexpr Bytes footprint = 6_GiB;
  const Sample run = program(sized("triad", footprint, {"hbm.capacity=4GiB"}))();
  report(fmt::format("triad 6GiB on 4GiB, real ({:.0f} s): memory / footprint", run.wall.count()),
         mib(run.peak_memory), mib(footprint), "MiB", at_most(1.3));
}

void full_size() {
  for (const std::string scheme : {"ideal", "laegis-ifn"}) {
    const Sample run =
        program(sized("triad", 120_GiB,
                      {"scheme=" + scheme, "data=timing", "hbm.stacks=5", "hbm.capacity=16GiB"}))();
    const std::string name = "triad 120GiB on 80GiB, " + scheme;
    report(name + ": memory / 1GiB", mib(run.peak_memory), mib(1_GiB), "MiB", at_most(1));
    report(name + ": wall / simulated", run.wall, run.simulated, at_most(1));
  }
}

int run(const std::vector<std::string>& chosen) {
  const std::vector<std::pair<std::string, void (*)()>> cases{
      {"floor", against_the_floor},    {"xts", memory_encryption},
      {"peer", against_the_peer},      {"scaling", scaling},
      {"bfs", graph_scaling},          {"trace", tracing},
      {"checks", driver_checks},       {"6gib", oversubscribed},
      {"120gib", full_size},           {"cuda", cuda_programs},
      {"profiles", profiles},          {"gpus", several_gpus},
      {"release", against_the_release}};
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), [](const auto& each) { return each.first; });
  for (const std::string& name : chosen) {
    if (std::ranges::count(names, normalised(name)) == 0) {
      fmt::print(stderr, "bench: {}\n", unknown_choice("case", name, names));
      return 2;
    }
  }
  for (const auto& [name, measure] : cases) {
    if (chosen.empty() || std::ranges::count(chosen, name, normalised) > 0) {
      measure();
    }
  }
  return 0;
}

} // namespace
} // namespace laegis::bench

int main(int argc, char* argv[]) {
  try {
    return laegis::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 1;
  }
}

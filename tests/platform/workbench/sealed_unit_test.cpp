#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets whole_blocks{"workload.model=triad", "workload.footprint=6MiB",
                        "driver.prefetcher.threshold=1"};

std::string refusal_for(const Sets& sets) {
  try {
    run(sets);
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

TEST_CASE("Each unit is one message with one call of the cipher and one tag") {
  const std::string scheme = GENERATE("baseline", "laegis-ifn");
  const Sets sets = whole_blocks + Sets{"scheme=" + scheme, "driver.preencrypt.model=none"};
  const Json pages = run(sets);
  for (Bytes unit = 8_KiB; unit <= block_size; unit = unit * 2) {
    CAPTURE(scheme, unit.value);
    const Json result = run(sets + Sets{"driver.transfer.unit=" + to_text(unit)});
    CHECK(result.at("output_sha256") == pages.at("output_sha256"));
    // Three arrays of 2 MiB go to the GPU. A call costs what 2.5 GB/s leave of 2.98 us.
    const auto messages = static_cast<double>(6_MiB / unit);
    CHECK(counter(result, "cpu.cipher.busy_ns") ==
          Approx((6_MiB).value / 2.5 + messages * (2980 - 4096 / 2.5)).margin(2));
    CHECK(counter(pages, "pcie.h2d.bytes") - counter(result, "pcie.h2d.bytes") ==
          Approx(16 * (1536 - messages)).margin(256));
  }
}

TEST_CASE("A fault brings its whole unit") {
  const Sets sparse{"scheme=baseline",   "workload.model=pingpong", "workload.footprint=2MiB",
                    "workload.rounds=2", "workload.stride=64",      "driver.prefetcher.model=none"};
  CHECK(counter(run(sparse), "driver.pages_d2h") == 8);
  CHECK(counter(run(sparse + Sets{"driver.transfer.unit=64KiB"}), "driver.pages_d2h") == 8 * 16);
  CHECK(counter(run(sparse + Sets{"driver.transfer.unit=2MiB"}), "driver.pages_d2h") == 512);
}

TEST_CASE("A unit that cannot be used is refused by its key") {
  load_test_plugin("gpu_units");
  const Sets sets = whole_blocks + Sets{"scheme=laegis-ifn"};
  CHECK(contains(refusal_for(sets + Sets{"driver.transfer.unit=12KiB"}), "a power of two"));
  CHECK(contains(refusal_for(sets + Sets{"driver.transfer.unit=4MiB"}), "outside the range"));
  CHECK(contains(
      refusal_for(sets + Sets{"driver.transfer.unit=2MiB", "driver.transfer.staging_pool=1MiB"}),
      "staging_pool: must be at least driver.transfer.unit"));
  CHECK(contains(
      refusal_for(sets + Sets{"driver.transfer.unit=8KiB", "gpu.copy_engine.model=second"}),
      "gpu.copy_engine.model: its messages hold at most 4KiB"));
}

TEST_CASE("One key makes any cipher twice as fast for pages and for copies") {
  for (const std::string cipher : {"software", "threads", "hardware"}) {
    for (const Sets& workload : {whole_blocks, Sets{"workload.model=odd-copies"}}) {
      const Sets sets =
          workload + Sets{"scheme=baseline", "data=timing", "cpu.cipher.model=" + cipher};
      CAPTURE(sets);
      const Json faster = run(sets + Sets{"cpu.cipher.speed_percent=200"});
      CHECK(2 * counter(faster, "cpu.cipher.busy_ns") ==
            Approx(counter(run(sets), "cpu.cipher.busy_ns")).epsilon(0.001));
      CHECK_FALSE(faster.contains("warnings"));
    }
  }
  const Json bulk = run(whole_blocks + Sets{"data=timing", "cpu.cipher.bulk_rate=5GB/s"});
  CHECK(contains(bulk.at("warnings").dump(), "set cpu.cipher.speed_percent = 200"));
}

} // namespace
} // namespace laegis::test

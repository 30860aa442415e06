#include "firmware/runtime/wrappers.h"
#include "firmware/uvm/wrappers.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets small_triad{"workload.model=triad", "workload.footprint=6MiB"};

/// `sets`, with every model that they choose swapped for its wrapper.
Sets all_wrapped(Sets sets) {
  const Config config = Scenario{"", sets}.resolve().config;
  for (const auto& [key, entry] : config.entries()) {
    if (!entry.declaration->seam.empty()) {
      sets.push_back(key + "=wrapped-" + entry.value.text);
    }
  }
  return sets;
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

TEST_CASE("Wrapping every model of a scheme changes nothing and loses no preset's value") {
  load_test_plugin("wrappers");
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    for (const Sets& workload :
         {small_triad + Sets{"driver.memory_limit=4MiB", "driver.thrashing.model=throttle"},
          Sets{"workload.model=odd-copies", "preset=h100"}}) {
      const Sets sets = workload + Sets{"scheme=" + scheme, "data=timing"};
      CAPTURE(sets);
      Json stock = run(sets);
      const Json wrapped = run(all_wrapped(sets));
      CHECK(counter(wrapped, "wrappers.calls") > 0);
      for (const auto& [key, value] : stock["config"].items()) {
        value = key.ends_with(".model") && key != "attestation.model"
                    ? Json("wrapped-" + value.get<std::string>())
                    : value;
      }
      CHECK(differences(stock, wrapped) == Sets{});
    }
  }
}

TEST_CASE("A wrapper of a memory sees the kernels' accesses and may wrap a wrapper") {
  load_test_plugin("wrappers");
  const Sets few_blocks{"workload.model=triad", "workload.footprint=64KiB", "runtime.preload=true"};
  const Json stock = run(few_blocks);
  const Json slower = run(few_blocks + Sets{"hbm.model=slower", "hbm.cl=14cycles"});
  CHECK(slower.at("output_sha256") == stock.at("output_sha256"));
  // A load and then a store, at the least.
  CHECK(slower.at("breakdown_ns").at("kernel").get<Count>() >=
        stock.at("breakdown_ns").at("kernel").get<Count>() + 2000);
}

TEST_CASE("A wrapper of the driver overrides one call and keeps the driver's seams") {
  class Eager : public Wrapper<Driver> {
  public:
    using Wrapper::Wrapper;

    VirtAddr allocate(Bytes size) override {
      return arrays_.emplace_back(Wrapper::allocate(size), size).first;
    }
    void launch(Count kernel) override {
      for (const auto& [first, size] : arrays_) {
        prefetch(first, size, Processor::gpu);
      }
      Wrapper::launch(kernel);
    }

  private:
    std::vector<std::pair<VirtAddr, Bytes>> arrays_;
  };
  driver_seam.wrap<Eager>(driver_seam.model("eager", "uvm"), "Prefetches at each launch.");

  const Json result = run(small_triad + Sets{"scheme=laegis-ifn", "driver.model=eager"});
  CHECK(result.at("verified") == true);
  CHECK(result.at("config").at("driver.transfer.model") == "iv-bank");
  CHECK(counter(result, "driver.batches") == 0);
  CHECK(counter(result, "driver.pages_h2d") == 6_MiB / page_size);
}

TEST_CASE("A wrapper needs a base that exists") {
  using uvm::prefetcher_seam;
  prefetcher_seam.wrap<Wrapper<uvm::Prefetcher>>(prefetcher_seam.model("orphan"), "");
  CHECK(contains(refusal_of([] { run({"driver.prefetcher.model=orphan"}); }), "wraps nothing"));
  prefetcher_seam.model("mine", "tre");
  CHECK(contains(refusal_of([] { Config{}; }),
                 "'mine' derives from an unknown model 'tre'; did you mean 'tree'"));
}

TEST_CASE("A derived model may not declare its base's key again") {
  const Model mine = uvm::prefetcher_seam.model("mine", "tree");
  uvm::prefetcher_seam.wrap<Wrapper<uvm::Prefetcher>>(mine, "");
  const Param<Time> again{mine, "driver.prefetcher.threshold", "1ns", {"0ns", "1s"}, ""};
  CHECK(contains(refusal_of([] { Config{}; }), "'mine' has it already from 'tree'"));
}

TEST_CASE("Models may not derive from each other in a circle") {
  uvm::prefetcher_seam.model("hen", "egg");
  uvm::prefetcher_seam.model("egg", "hen");
  CHECK(contains(refusal_of([] { Config{}; }), "'egg' derives from itself"));
}

} // namespace
} // namespace laegis::test

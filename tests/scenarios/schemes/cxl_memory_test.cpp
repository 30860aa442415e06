#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets triad{"workload.model=triad", "workload.footprint=1MiB", "cpu.cache.model=none"};

/// A scenario that attacks the nth access of its target.
std::string attack(const Folder& folder, const std::string& kind, const std::string& target,
                   Count nth) {
  return folder.write("attack.toml", "[[inject]]\nkind = '" + kind + "'\ntarget = '" + target +
                                         "'\nnth = " + std::to_string(nth) + "\n");
}

TEST_CASE("Paging from CXL memory verifies and times alike in each mode of IDE and of data") {
  const Sets sets{"scheme=cxl-xts", "workload.model=triad", "workload.footprint=6MiB",
                  "driver.memory_limit=50%"};
  std::vector<Count> slots;
  for (const std::string mode : {"off", "skid", "containment"}) {
    CAPTURE(mode);
    const Json real = run(sets + Sets{"cpu.memory.ide.mode=" + mode});
    const Json timing = run(sets + Sets{"cpu.memory.ide.mode=" + mode, "data=timing"});
    CHECK(real["verified"] == true);
    for (const char* field : {"status", "time_ns", "counters"}) {
      CHECK(timing[field] == real[field]);
    }
    slots.push_back(counter(real, "cpu.memory.link.d2h.slots"));
  }
  CHECK(slots[0] < slots[1]);
  CHECK(slots[1] < slots[2]);
}

TEST_CASE("IDE catches each injection on the CXL link") {
  const std::string mode = GENERATE("skid", "containment");
  const std::string kind = GENERATE("flip", "replay", "drop");
  const std::string target = GENERATE("cxl-read", "cxl-write");
  CAPTURE(mode, kind, target);
  const Folder folder;
  const Json result = run(triad + Sets{"scheme=cxl-xts", "cpu.memory.ide.mode=" + mode},
                          attack(folder, kind, target, 100));
  CHECK(result["injections"][0]["fired"] == true);
  CHECK(result["status"] == "integrity-failure");
  CHECK(result["failure"]["component"] == "cpu.memory.ide");
}

TEST_CASE("A flip in a run's very last read of CXL memory is caught by IDE and by nothing else") {
  const Folder folder;
  const Sets sets = triad + Sets{"scheme=cxl-plain"};
  const std::string outcome =
      run(sets, attack(folder, "flip", "cxl-read", 1'000'000))["injections"][0]["outcome"];
  const std::string last =
      attack(folder, "flip", "cxl-read", std::stoul(outcome.substr(outcome.find("had ") + 4)));
  CHECK(run(sets, last)["status"] == "wrong-output");

  // Whether that read leaves its epoch open depends on the epoch's length.
  Count ran_to_the_end = 0;
  for (int flits = 128; flits > 112; --flits) {
    const Json skid = run(sets + Sets{"cpu.memory.ide.mode=skid",
                                      "cpu.memory.ide.epoch_flits=" + std::to_string(flits)},
                          last);
    CHECK(skid["status"] == "integrity-failure");
    ran_to_the_end += skid["verified"] == false ? 1U : 0U;
  }
  CHECK(ran_to_the_end > 0);
}

TEST_CASE("An injection on the CXL link is refused where it cannot work") {
  const Folder folder;
  const Folder::Exit local = folder.laegis("run " + attack(folder, "flip", "cxl-read", 1));
  CHECK(local.status == 2);
  CHECK(contains(local.err, "must be cxl for the injection at"));
  const Folder::Exit swap =
      folder.laegis("run --set scheme=cxl-xts " + attack(folder, "swap", "cxl-read", 1));
  CHECK(swap.status == 2);
  CHECK(contains(swap.err, "not swapped"));
}

} // namespace
} // namespace laegis::test

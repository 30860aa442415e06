#include "platform/conformance/conformance.h"
#include "platform/conformance/variation.h"
#include "platform/scenario/plugins.h"
#include "tests/platform/runs.h"

#include <fstream>

namespace laegis::test {
namespace {

using namespace conformance;
using enum Verdict::Kind;
using Names = std::vector<std::string>;

const Sets small{"workload.model=triad", "workload.footprint=256KiB"};
const std::string flawed_hbm = "conform --plugin " LAEGIS_TEST_PLUGINS
                               "/libmemories.so --set hbm.model=flawed --set hbm.flaw=";

Report conform(const Sets& sets, const std::string& scenario = "") {
  for (const std::string name : {"memories", "host_parts", "gpu_units", "planted"}) {
    load_plugin(LAEGIS_TEST_PLUGINS "/lib" + name + ".so", "the test");
  }
  return check(Scenario{scenario, sets}.resolve(), ample_patience);
}

Names rules_that_are(Verdict::Kind kind, const Report& report) {
  Names names;
  for (const Verdict& verdict : report.verdicts) {
    if (verdict.kind == kind) {
      names.emplace_back(verdict.rule->name);
    }
  }
  return names;
}

Verdict first_breach(const Report& report) {
  const auto found = std::ranges::find(report.verdicts, broken, &Verdict::kind);
  REQUIRE(found != report.verdicts.end());
  return *found;
}

Sets hbm_that(const std::string& flaw) { return {"hbm.model=flawed", "hbm.flaw=" + flaw}; }
Sets link_that(const std::string& flaw) { return {"pcie.model=second", "pcie.flaw=" + flaw}; }
Sets transfer_that(const std::string& model, const std::string& bug) {
  return {"scheme=baseline", "driver.transfer.model=" + model, "driver.transfer.bug=" + bug};
}
Sets driver_that(const std::string& bug) {
  return {"scheme=baseline", "driver.model=test-small", "driver.bug=" + bug};
}

/// Each mistake, and the one rule that it breaks.
const std::multimap<std::string, Sets> mistakes{
    {"data.runs", hbm_that("exits")},
    {"data.progress", hbm_that("never-answers")},
    {"data.progress", driver_that("forgets-replay")},
    {"data.device", link_that("adds-an-offset")},
    {"data.driver", {"scheme=baseline", "driver.model=planted", "driver.mistake=no-invalidate"}},
    {"data.tags", transfer_that("test-careless-iv-bank", "keeps-advance-to-itself")},
    {"data.output", hbm_that("loses-stores")},
    {"data.memory", hbm_that("starts-dirty")},
    {"audit.nonces", transfer_that("test-careless-iv-bank", "skips-advance")},
    {"audit.plaintext", transfer_that("test-leaky", "copies-page")},
    {"tlm.response", hbm_that("sets-no-response")},
    {"tlm.response", hbm_that("wraps-round")},
    {"tlm.response", {"hbm.model=bare"}},
    {"tlm.payload", hbm_that("scrambles-in-place")},
    {"tlm.time", hbm_that("forgets-delay")},
    {"tlm.debug", hbm_that("has-no-debug")},
    {"tlm.dmi", hbm_that("grants-a-copy")},
    {"tlm.dmi", hbm_that("grants-another-range")},
    {"tlm.request", link_that("reuses-payload")},
    {"tlm.request", link_that("reuses-payload-quietly")},
    {"determinism.repeat", link_that("depends-on-host")},
    {"determinism.modes", link_that("skips-elided")},
    {"determinism.quantum", link_that("counts-delay-twice")},
    {"injection.h2d", {"gpu.copy_engine.model=second", "gpu.copy_engine.flaw=ignores-tags"}},
    {"injection.d2h", driver_that("shrugs-off-bad-pages")},
    {"injection.command", {"gpu.confidential=false"}},
    {"injection.fault", driver_that("shrugs-off-bad-faults")}};

TEST_CASE("Each rule of the kit catches a mistake under its own name") {
  for (const Rule* rule : rules::all) {
    const std::string name{rule->name};
    CAPTURE(name);
    REQUIRE(mistakes.contains(name));
    for (auto [each, end] = mistakes.equal_range(name); each != end; ++each) {
      CAPTURE(each->second);
      CHECK(rules_that_are(broken, conform(small + each->second)) == Names{name});
    }
  }
}

TEST_CASE("Every shipped scheme keeps every rule that applies to it") {
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(scheme);
    const Report report = conform(small + Sets{"scheme=" + scheme});
    CHECK(rules_that_are(broken, report).empty());
    CHECK(report.notes.empty());
    CHECK(rules_that_are(not_checked, report) ==
          (scheme == "lite" ? Names{"injection.h2d", "injection.d2h"}
           : !scheme.ends_with("plain")
               ? Names{}
               : Names{"data.tags", "audit.nonces", "audit.plaintext", "injection.h2d",
                       "injection.d2h", "injection.command", "injection.fault"}));
  }
}

TEST_CASE("The kit raises no alarm over what TLM allows or what the user sets") {
  const Sets sets = GENERATE(hbm_that("reports-errors"),
                             Sets{"quantum=1ms", "driver.memory_limit=4MiB", "expect=stalled",
                                  "workload.n=1000", "gpu.copy_engine.count=1"});
  CAPTURE(sets);
  CHECK(rules_that_are(broken, conform(small + sets)).empty());
}

TEST_CASE("No rule is said to hold if the runs ended early") {
  CHECK(rules_that_are(held, conform(small + hbm_that("starts-dirty"))).empty());
  CHECK(rules_that_are(held, conform(small + driver_that("forgets-replay"))) ==
        Names{"data.memory"});
}

TEST_CASE("The kit takes a result with injections as its scenario") {
  const Folder folder;
  const Report report = conform({}, folder.write("attack.json", to_text(run(small, "flip-h2d"))));
  CHECK(rules_that_are(held, report).size() == rules::all.size());
  CHECK(report.notes == Names{"the scenario's own injections are left out"});
}

TEST_CASE("The kit runs a huge timing scenario small and with real data") {
  const Report report =
      conform(hbm_that("loses-stores") +
              Sets{"workload.model=triad", "workload.footprint=300GiB", "data=timing"});
  CHECK(first_breach(report).rule->name == "data.output");
  CHECK(contains(first_breach(report).scenario, "workload.footprint = \"16MiB\""));
  CHECK(report.notes == Names{"the workload's footprint is cut to 16MiB"});
}

TEST_CASE("The scenario that the kit prints breaks the rule again") {
  const Folder folder;
  const std::string scheme = folder.write("mine.toml", "driver.transfer.model = 'counter-iv'\n");
  const Sets own{"scheme=" + scheme, "seed=7", "workload.n=5000"};
  const auto again = [&](const Verdict& breach) {
    std::filesystem::remove(scheme);
    return run({}, folder.write("elsewhere/breach.toml", breach.scenario));
  };
  SECTION("in a workload of the kit's") {
    const Verdict breach = first_breach(
        conform(small + transfer_that("test-careless-iv-bank", "skips-advance") + own));
    CHECK(again(breach).at("message") == breach.evidence); // it has the nonce, and so the seed
  }
  SECTION("under an injection") {
    const Verdict breach =
        first_breach(conform(small + mistakes.find("injection.h2d")->second + own));
    const Json result = again(breach);
    CHECK(result.at("status") == "wrong-output");
    CHECK(result.at("config").at("driver.transfer.model") == "counter-iv");
  }
}

TEST_CASE("Each shipped scenario comes back whole from the file that the kit would print") {
  const Folder folder;
  const auto values = [](const Setup& setup) {
    Names all{std::to_string(setup.injections.size())};
    for (const auto& [key, entry] : setup.config.entries()) {
      all.push_back(key + "=" + entry.value.text);
    }
    return all;
  };
  for (const std::string& name : shipped_names(ShippedCategory::scenarios)) {
    const Setup setup = Scenario{name}.resolve();
    CHECK(values(Scenario{folder.write("run.toml", as_scenario(setup))}.resolve()) ==
          values(setup));
  }
}

TEST_CASE("laegis conform names the rule and exits with 1") {
  const Folder::Exit exit = Folder{}.laegis(flawed_hbm + "crashes");
  CAPTURE(exit.out, exit.err);
  CHECK(exit.status == 1);
  CHECK(contains(exit.out, "data.runs is broken: a run was ended by a"));
}

TEST_CASE("Running out of the host's time checks nothing and breaks nothing") {
  const std::string flaw = GENERATE("spins", "sleeps");
  const Folder::Exit exit = Folder{}.laegis(flawed_hbm + flaw + " --patience 1s");
  CAPTURE(exit.out, exit.err);
  CHECK(exit.status == 0);
  CHECK(contains(exit.out, "not checked  a run had not ended after 1s of the host's time"));
  CHECK_FALSE(contains(exit.out, "held"));
  CHECK(contains(exit.out, "22 of 22 were not checked"));
}

TEST_CASE("laegis conform exits with 0 for sound models and with 2 for bad input") {
  const Folder folder;
  const Folder::Exit sound = folder.laegis(flawed_hbm + "none --set workload.footprint=256KiB");
  CHECK(sound.status == 0);
  CHECK(contains(sound.out, "No rule is broken."));
  for (const auto& [arguments, cause] :
       {std::pair{"--patience 5", "--patience: "},
        {"--patience 0s", "outside the range"},
        {"--set hbm.capacity=3MiB", "--set: hbm.capacity: must be a multiple"},
        {"--set cpu.memory.capacity=32MiB", "--set: cpu.memory.capacity: is too small"}}) {
    const Folder::Exit exit = folder.laegis(std::string{"conform "} + arguments);
    CAPTURE(arguments, exit.err);
    CHECK(exit.status == 2);
    CHECK(exit.out.empty());
    CHECK(contains(exit.err, cause));
  }
}

TEST_CASE("The manual's table has the kit's rules") {
  Names listed;
  std::ifstream page{LAEGIS_SOURCE "/docs/guide/conformance.md"};
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("| `")) {
      listed.push_back(line.substr(0, line.rfind(" | ")));
    }
  }
  Names rows;
  for (const Rule* rule : rules::all) {
    rows.push_back("| `" + std::string{rule->name} + "` | " + std::string{rule->statement});
  }
  CHECK(listed == rows);
}

} // namespace
} // namespace laegis::test

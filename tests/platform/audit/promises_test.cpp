#include "platform/audit/pad_ledger.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets triad{"workload.model=triad", "workload.footprint=1MiB"};

TEST_CASE("The pad ledger accepts only rising counters for each unit of each engine") {
  PadLedger ledger;
  const auto spend = [&](std::uint64_t address, const std::vector<Count>& counters,
                         std::string_view engine = "one") {
    const auto reuse = ledger.spend({{}, engine, address, 64_B, counters});
    return reuse ? std::optional{reuse->address} : std::nullopt;
  };
  CHECK_FALSE(spend(0x1000, std::vector<Count>(64, 0)));
  CHECK(spend(0x1040, {0}) == 0x1040);
  CHECK_FALSE(spend(0x1040, {0}, "other"));
  CHECK_FALSE(spend(0x1fc0, {5, 3})); // over two pages
  CHECK_FALSE(spend(0x1f80, {1}));
  CHECK(spend(0x1f80, {2, 4}) == 0x1fc0);
  CHECK(spend(0x2000, {3}) == 0x2000);
  CHECK_FALSE(spend(0x1000, std::vector<Count>(64, 6)));
  CHECK(spend(0x1000, {6}) == 0x1000);
}

TEST_CASE("A flip on the link reaches the output of just the schemes that promise no integrity") {
  for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
    CAPTURE(scheme);
    const Json result = run({"scheme=" + scheme}, "flip-h2d");
    CHECK(result["status"] == (result["config"]["promises.link_integrity"] == true
                                   ? "integrity-failure"
                                   : "wrong-output"));
  }
}

TEST_CASE("A scheme that promises integrity fails its audit when pages cross without a tag") {
  const std::string scheme = GENERATE("lite", "plain");
  const Json result = run(triad + Sets{"scheme=" + scheme, "promises.link_integrity=true"});
  CHECK(result["status"] == "audit-failure");
  CHECK(contains(result["message"].dump(), "without a tag"));
}

TEST_CASE("A promise of HBM needs an encryption that keeps it") {
  for (const std::string sets : {"scheme=baseline --set promises.hbm_confidentiality=true",
                                 "scheme=lite --set promises.hbm_integrity=true",
                                 "scheme=pssm --set gpu.memory_encryption.model=none"}) {
    const Folder::Exit exit = Folder{}.laegis("run --set " + sets);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, "does not keep that promise"));
  }
}

TEST_CASE("A report says what each scheme protects against, if they differ") {
  const Folder folder;
  const std::string compare = "compare --set data=timing --set workload.model=triad --html ";
  REQUIRE(folder.laegis(compare + "mixed.html --schemes baseline,lite,pssm").status == 0);
  REQUIRE(folder.laegis(compare + "alike.html --schemes baseline,ideal").status == 0);
  CHECK_FALSE(contains(folder.read("alike.html"), "protects against"));

  const std::string page = folder.read("mixed.html");
  const std::size_t start = page.find("Against altering HBM");
  std::string words;
  for (std::size_t at = start; at < page.find("</table>", start); at = page.find('>', at) + 1) {
    const std::string word = page.substr(at, page.find('<', at) - at);
    words += !word.empty() && std::islower(word.front()) != 0 ? word + " " : "";
  }
  CHECK(words == "baseline protected protected protected exposed exposed "
                 "lite protected exposed protected protected exposed "
                 "pssm protected protected protected protected protected ");
}

} // namespace
} // namespace laegis::test

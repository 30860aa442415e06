#include "tests/platform/report/page_elements.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::test {
namespace {

std::string page_of_study(const std::string& study) {
  const Folder folder;
  folder.write("study.toml", "[set]\ndata = 'timing'\nworkload.footprint = '256KiB'\n" + study);
  REQUIRE(folder.laegis("sweep study.toml --out out").status == 0);
  return folder.read("out/report.html");
}

/// Where the first line's time is marked at each value, as shares of the way from first to last.
std::vector<double> places_along(const std::string& page, const Sets& values) {
  const std::vector<Element> elements = parse(page);
  std::vector<double> places;
  for (const std::string& value : values) {
    const auto dot =
        std::ranges::adjacent_find(elements, [&](const Element& one, const Element& next) {
          return one.name == "circle" && next.text.starts_with(value + ", ") &&
                 next.text.ends_with(" ms");
        });
    REQUIRE(dot != elements.end());
    places.push_back(dot->number("cx"));
  }
  const double first = places.front();
  const double span = places.back() - first;
  std::ranges::transform(places, places.begin(), [&](double x) { return (x - first) / span; });
  return places;
}

TEST_CASE("A numeric axis is drawn to scale wherever it stands and in whatever order") {
  const std::string rest = "\nscheme = ['baseline', 'ideal']\nworkload.model = ['triad', 'bfs']\n";
  const std::string linear =
      page_of_study("[axes]\ndriver.wakeup_delay = ['1ms', '0ns', '250us']" + rest);
  CHECK(places_along(linear, {"0ns", "250us", "1ms"})[1] == Approx(0.25).margin(0.002));
  CHECK(contains(linear, "250us, ideal: "));

  const std::string ratios = page_of_study("[axes]\ndriver.batch_size = [1024, 2, 16, 4]" + rest);
  CHECK(contains(ratios, "driver.batch_size, logarithmic"));
  CHECK(places_along(ratios, {"2", "16", "1024"})[1] == Approx(3.0 / 9).margin(0.002));
}

TEST_CASE("Cases that differ in one number are a numeric axis too") {
  const std::string page =
      page_of_study("[[case]]\nname = 'a'\nset.pcie.lanes = 4\n[[case]]\nname = 'b'\n"
                    "[[case]]\nname = 'c'\nset.pcie.lanes = 7\n");
  CHECK(places_along(page, {"4", "7", "16"})[1] == Approx(0.25).margin(0.002));
}

TEST_CASE("No mean is taken along an axis that the baseline names") {
  for (const std::string cases : {"", "[[case]]\nname = 'a'\n"}) {
    const std::string page =
        page_of_study("[axes]\nworkload.model = ['triad', 'bfs']\nscheme = ['plain', 'ideal']\n"
                      "[baseline]\nworkload.model = 'triad'\n" +
                      cases);
    CHECK_FALSE(contains(page, "eomean"));
    CHECK(contains(page, " for bfs, ideal"));
  }
}

TEST_CASE("A comparison's page says what the schemes are and what they protect against") {
  const Folder folder;
  folder.write("mine.toml", "base = 'lite'\ndescription = 'my own design'\n");
  const std::string page =
      folder.laegis("compare --schemes plain,mine.toml --set workload.footprint=1MiB --html -").out;
  CHECK(contains(page, ">my own design<"));
  CHECK(contains(page, load_shipped(ShippedCategory::schemes, "plain").description));
  const std::string next = "</td><td class=\"text\">";
  CHECK(contains(page, ">plain" + next + "exposed" + next + "exposed"));
  CHECK(contains(page, ">mine.toml" + next + "protected" + next + "exposed"));
}

TEST_CASE("An attack's page says what was injected and when and what caught it") {
  const Folder folder;
  const std::string page = folder.laegis("run flip-h2d --json r.json --html -").out;
  const Json result = Json::parse(folder.read("r.json"));
  const Json& injection = result.at("injections").at(0);
  const double injected = injection.at("time_ns");
  CHECK(result.at("failure").at("time_ns").get<double>() - injected == Approx(2500).margin(2500));
  CHECK(contains(page,
                 fmt::format("The attack was to flip a bit of page {} on its way to the GPU, at ",
                             injection.at("nth").get<Count>())));
  CHECK(contains(page, "It was caught by " + result["failure"].at("component").get<std::string>()));
  CHECK(contains(folder.laegis("run flip-h2d-plain --html -").out, "caught by nothing"));
}

TEST_CASE("An attack that failed or never happened is not told as one that got through") {
  const Folder folder;
  const std::string flip = "[[inject]]\nkind = 'flip'\ntarget = 'h2d'\nnth = ";
  folder.write("two.toml", flip + "100000\n" + flip + "2\n");
  for (const auto& [command, words] : std::map<std::string, std::string>{
           {"run two.toml", "The attack was to flip a bit of page 2 "},
           {"run dma-private", "caught by the memory controller"},
           {"compare snoop-private --schemes baseline,lite",
            "The attack came to nothing in 2 of 2 runs."}}) {
    CAPTURE(command);
    CHECK(
        contains(folder.laegis(command + " --set workload.footprint=256KiB --html -").out, words));
  }
}

} // namespace
} // namespace laegis::test

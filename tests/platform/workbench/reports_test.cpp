#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

class TalkativeProject : public Folder {
public:
  TalkativeProject() {
    const std::string plugins = "plugins = ['" LAEGIS_TEST_PLUGINS "/libtalkative.so']\n";
    const std::string settings = "workload.model = 'triad'\nworkload.footprint = '1MiB'\n"
                                 "pcie.model = 'talkative'\npcie.table = 'tables'\n"
                                 "pcie.diary = 'diary.txt'\n";
    write("run.toml", plugins + settings);
    write("study.toml", plugins + "[axes]\nseed = [1, 2]\n[set]\n" + settings);
    write("tables/one.csv", "1\n");
    write("diary.txt", "");
  }

  Count runs_of(const std::string& arguments) const {
    const std::size_t before = read("diary.txt").size();
    const Exit exit = laegis(arguments);
    CAPTURE(exit.err);
    REQUIRE(exit.status == 0);
    return read("diary.txt").size() - before;
  }
};

TEST_CASE("Whatever a plug-in prints the JSON on standard output stays valid") {
  const TalkativeProject project;
  for (const std::string command : {"run run.toml --json -", "run run.toml --json /dev/stdout",
                                    "compare run.toml --schemes plain,baseline --json -"}) {
    const Folder::Exit exit = project.laegis(command);
    CAPTURE(command, exit.out, exit.err);
    CHECK(exit.status == 0);
    CHECK(Json::accept(exit.out));
    for (const char* talk : {"talk while loading", "talk on cout", "talk on printf"}) {
      CHECK(contains(exit.err, talk));
    }
  }
  CHECK(contains(project.laegis("run run.toml").out, "talk on printf"));
}

TEST_CASE("A model's reports reach the terminal and its warnings the result and the page") {
  const TalkativeProject project;
  const Folder::Exit exit = project.laegis("run run.toml --json - --html page.html");
  CAPTURE(exit.err);
  CHECK(contains(exit.err, "note: /talk/hello: a note"));
  CHECK(contains(exit.err, "): /talk/mmio: access at "));
  const Json warnings = Json::parse(exit.out).at("warnings");
  REQUIRE(warnings.size() == 11);
  CHECK(warnings.back() == "/talk/mmio: further reports of this type are left out");
  CHECK(contains(project.read("page.html"), "/talk/mmio: access at "));
  for (int again = 0; again < 2; ++again) { // a sweep that has nothing left to run says so too
    CHECK(contains(project.laegis("sweep study.toml --out out").err,
                   "warning: 2 of 2 runs: /talk/mmio: "));
  }
  CHECK(contains(project.laegis("conform run.toml --patience 1000s").err, "warning: /talk/mmio: "));
}

TEST_CASE("What a plug-in's path parameters name is an input unless the run writes it") {
  const TalkativeProject project;
  const std::string target = GENERATE("tables", "tables/one.csv");
  const std::string set = " --set pcie.table=" + target;
  project.runs_of("run run.toml --json result.json" + set);
  const Json inputs = Json::parse(project.read("result.json")).at("inputs");
  REQUIRE(inputs.size() == 2);
  CHECK(inputs[1].at("kind") == "file");
  CHECK(inputs[1].at("path").get<std::string>().ends_with(target));
  CHECK(project.laegis("run result.json").status == 0);

  const std::string sweep = "sweep study.toml --out out" + set;
  const Count fresh = project.runs_of(sweep);
  CHECK(project.runs_of(sweep) < fresh);
  project.write("tables/one.csv", "2\n");
  CHECK(project.runs_of(sweep) == fresh);
  const Folder::Exit repeated = project.laegis("run result.json");
  CHECK(repeated.status == 2);
  CHECK(contains(repeated.err, "has changed since"));
}

TEST_CASE("A sweep notices a parameter's file that was not there before") {
  const TalkativeProject project;
  const std::string sweep = "sweep study.toml --out out --set pcie.table=later.csv";
  const Count fresh = project.runs_of(sweep);
  CHECK(project.runs_of(sweep) < fresh);
  project.write("later.csv", "1\n");
  CHECK(project.runs_of(sweep) == fresh);
}

} // namespace
} // namespace laegis::test

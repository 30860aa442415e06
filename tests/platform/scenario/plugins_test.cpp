#include "models/base/crypto/hash.h"
#include "tests/platform/runs.h"

#include <boost/algorithm/string/replace.hpp>

namespace laegis::test {
namespace {

namespace fs = std::filesystem;

const std::string small = "workload.model = 'triad'\nworkload.footprint = '1MiB'\n";
const std::string aligned = "driver.prefetcher.model = 'aligned'\n";

/// A folder with copies of the two plug-ins in lib/, and a scenario that uses one.
class Project : public Folder {
public:
  Project() {
    fs::create_directory(path("lib"));
    fs::copy(LAEGIS_TEST_PLUGINS "/libsample.so", path("lib/sample.so"));
    fs::copy(LAEGIS_TEST_PLUGINS "/librival.so", path("lib/rival.so"));
    write("bare.toml", small + aligned);
    write("in/run.toml", "plugins = ['../lib/sample.so']\n" + small + aligned);
  }

  /// Standard output.
  std::string succeed(const std::string& arguments, const std::string& prefix = "") const {
    const Exit exit = laegis(arguments, prefix);
    CAPTURE(arguments, exit.out, exit.err);
    REQUIRE(exit.status == 0);
    return exit.out;
  }

  Json result(const std::string& arguments) const {
    return Json::parse(succeed(arguments + " --json -"));
  }

  void check_refused(const std::string& arguments, const std::string& message,
                     const std::string& prefix = "") const {
    const Exit exit = laegis(arguments, prefix);
    CAPTURE(arguments, exit.err, message);
    CHECK(exit.status == 2);
    CHECK(exit.out.empty());
    CHECK(contains(exit.err, message));
  }

  void rebuild_sample() const { write("lib/sample.so", read("lib/sample.so") + '\n'); }

  std::set<std::string> results_in(const std::string& out) const {
    std::set<std::string> names;
    for (const fs::path& file : fs::directory_iterator{path(out)}) {
      if (file.extension() == ".json" && contains(file.filename().string(), "_")) {
        names.insert(file.filename());
      }
    }
    return names;
  }
};

TEST_CASE("A plug-in's models are listed and described and run like ours") {
  const Project project;
  CHECK_FALSE(contains(project.succeed("list models"), "aligned run"));
  CHECK(contains(project.succeed("list models --plugin lib/sample.so"), "A fault's aligned run."));
  CHECK(contains(project.succeed("describe bare.toml --plugin lib/sample.so"),
                 "driver.prefetcher.pages = 64\n    Pages a fault."));
  project.check_refused("run bare.toml", "unknown model 'aligned'");
  project.check_refused("run in/run.toml --set driver.prefetcher.pages=0", "outside the range");

  const Json compared = project.result("compare in/run.toml --schemes plain,ideal --html a.html");
  CHECK(compared.at("runs").at("ideal").at("config").at("driver.prefetcher.model") == "aligned");
  CHECK(contains(project.read("a.html"), "aligned"));
}

TEST_CASE("A result lists each plug-in once with its hash") {
  const Project project;
  fs::copy(project.path("lib/sample.so"), project.path("twin.so"));
  const Json result = project.result("run in/run.toml --plugin lib/sample.so --plugin twin.so");
  const std::string library = project.read("lib/sample.so");
  Sha256 hash;
  hash.update(std::as_bytes(std::span{library}));
  CHECK(result.at("inputs") ==
        Json::array({{{"kind", "plugin"},
                      {"path", fs::canonical(project.path("lib/sample.so")).string()},
                      {"sha256", hash.hex_digest()}}}));
}

TEST_CASE("Two plug-ins with a class of one name each run their own") {
  const Project project;
  const std::string whole = " --plugin lib/rival.so --set driver.prefetcher.model=whole";
  const Json alone = project.result("run bare.toml --plugin lib/sample.so");
  CHECK(
      project.result("run bare.toml --plugin lib/rival.so --plugin lib/sample.so").at("time_ns") ==
      alone.at("time_ns"));
  CHECK(project.result("run bare.toml --plugin lib/sample.so" + whole).at("time_ns") !=
        alone.at("time_ns"));
}

TEST_CASE("A plug-in may be stripped and have hidden symbols") {
  const Project project;
  const std::string build = "${CXX:-c++} -std=c++20 -shared -fPIC -fvisibility=hidden -s "
                            "-I'" LAEGIS_SOURCE "' '" LAEGIS_SOURCE
                            "/tests/plugins/sample.cpp' -o " +
                            project.path("hidden.so");
  REQUIRE(std::system(build.c_str()) == 0);
  CHECK(project.result("run bare.toml --plugin hidden.so").at("counters") ==
        project.result("run in/run.toml").at("counters"));
}

TEST_CASE("A result repeats only with the plug-in that made it") {
  const Project project;
  project.succeed("run in/run.toml --json result.json");
  CHECK(contains(project.succeed("run result.json"), "The same as the earlier result"));
  fs::copy(project.path("lib/sample.so"), project.path("moved.so"));
  project.rebuild_sample();
  project.check_refused("run result.json", "sample.so: it has changed since the result was made");
  project.check_refused("run result.json --plugin lib/sample.so", "it has changed");
  fs::remove(project.path("lib/sample.so"));
  project.check_refused("run result.json", "sample.so: cannot read: No such file");
  CHECK(contains(project.succeed("run result.json --plugin moved.so"), "The same as the earlier"));
}

TEST_CASE("A sweep loads a study's plug-in and runs again when it has changed") {
  const Project project;
  project.write("in/study.toml", "plugins = ['../lib/sample.so']\n[set]\n" + small +
                                     "[axes]\n'driver.prefetcher.model' = ['tree', 'aligned']\n");
  const auto sweep = [&] {
    project.succeed("sweep in/study.toml --out out");
    return project.results_in("out");
  };
  const std::set<std::string> first = sweep();
  CHECK(first.size() == 2);
  CHECK(sweep() == first);
  project.succeed("report out --html again.html"); // which loads no plug-in
  CHECK(contains(project.read("again.html"), "aligned"));
  project.rebuild_sample();
  const std::set<std::string> second = sweep();
  CHECK(std::ranges::count_if(second, [&](auto& name) { return !first.contains(name); }) == 2);
}

TEST_CASE("Slurm tasks load the plug-ins of a study's scenario and schemes") {
  const Project project;
  project.write("in/schemes/whole.toml",
                "plugins = ['../../lib/rival.so']\ndriver.prefetcher.model = 'whole'\n");
  project.write("in/base.toml", "plugins = ['../lib/sample.so']\n" + small);
  project.write("in/study.toml", "scenario = 'base.toml'\n"
                                 "[[case]]\nname = 'a'\nset." +
                                     aligned +
                                     "[[case]]\nname = 'b'\nset.scheme = 'schemes/whole.toml'\n");
  for (const auto& [name, script] :
       {std::pair{"scontrol", "echo 'MaxArraySize = 9'"},
        {"squeue", "echo state=COMPLETED"},
        {"scancel", "true"},
        {"sbatch",
         "shift 2; cd /; for n in 0 1; do SLURM_ARRAY_TASK_ID=$n sh \"$@\"; done; echo 7"}}) {
    fs::permissions(project.write(std::string{"bin/"} + name, std::string{"#!/bin/sh\n"} + script),
                    fs::perms::owner_all);
  }
  project.succeed("sweep in/study.toml --slurm --out slurm", "PATH=$PWD/bin:$PATH");
  project.succeed("sweep in/study.toml --out local");
  REQUIRE(project.results_in("local").size() == 2);
  for (const std::string& name : project.results_in("local")) {
    CHECK(project.read("slurm/" + name) == project.read("local/" + name));
  }
}

TEST_CASE("A file that is no plug-in for this program is refused with the cause") {
  const Project project;
  const std::string sample = project.read("lib/sample.so");
  const auto edited = [&](const std::string& from, const std::string& to) {
    return boost::replace_all_copy(sample, from, to);
  };
  const auto check = [&](const std::string& bytes, const std::string& cause) {
    project.write("bad.so", bytes);
    project.check_refused("list --plugin bad.so", "--plugin: plug-in bad.so: " + cause);
  };
  const std::string mark = LAEGIS_INTERFACE_SECTION;
  check("", "it is not a whole shared library");
  check(small, "it is not a whole shared library");
  check(sample.substr(0, sample.size() / 2), "it is not a whole shared library");
  check(sample.substr(0, sample.size() - 100), "it is not a whole shared library");
  check(edited(mark, std::string(mark.size(), 'x')), "it is not a plug-in");
  check(edited(mark, mark.substr(0, mark.size() - 1) + "x"), "it was built for interface version");
  check(edited("8Registry8instance", "8Registry8imstance"), "cannot load: ");
  project.check_refused("list --plugin bad.so", "undefined symbol: laegis::Registry::imstance()");
  project.check_refused("list --plugin lib", "plug-in lib: cannot read: it is not a file");

  project.write("in/lost.toml", "seed = 2\nplugins = ['lost.so']\n");
  project.check_refused("run in/lost.toml --json out.json",
                        "in/lost.toml:2: plug-in in/lost.so: cannot read: No such file");
  CHECK_FALSE(fs::exists(project.path("out.json")));
  project.write("one.toml", "plugins = [['lib/sample.so']]\n");
  project.check_refused("run one.toml", "one.toml:1: plugins: ");
}

TEST_CASE("A plug-in that declares something wrongly is refused as it loads") {
  const auto [mistake, cause] = GENERATE(table<std::string, std::string>(
      {{"model=tree", "the name 'tree' is taken twice in driver.prefetcher.model"},
       {"model=aligned", "the name 'aligned' is taken twice"},
       {"model=Whole", "the driver.prefetcher model 'Whole' needs a name in lower case"},
       {"key=seed", "the key seed is taken twice"},
       {"key=sample.spare", "the key sample.spare is taken twice"},
       {"key=driver.Size", "the key 'driver.Size' is not in lower case"},
       {"default=10", "the default of driver.prefetcher.unused: 10 is outside the range 1 to 9"},
       {"default=1us", "the default of driver.prefetcher.unused: "}}));
  Project{}.check_refused("list --plugin lib/sample.so --plugin lib/rival.so",
                          "plug-in lib/rival.so: " + cause, "MISTAKE=" + mistake);
}

} // namespace
} // namespace laegis::test

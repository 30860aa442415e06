#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

namespace fs = std::filesystem;

class StressCases : public Folder {
public:
  StressCases() {
    fs::copy(LAEGIS_SOURCE "/tests/cases/stress", path(""));
    fs::copy(LAEGIS_SOURCE "/scenarios/samples/page-trace.csv", path("my-trace.csv"));
  }

  Exit succeed(const std::string& arguments) const {
    Exit exit = laegis(arguments);
    CAPTURE(arguments, exit.err);
    REQUIRE(exit.status == 0);
    return exit;
  }

  void check_kept(const std::string& file, const std::string& arguments,
                  const std::string& message = "the input is the same file") const {
    const std::string before = read(file);
    const Exit exit = laegis(arguments);
    CAPTURE(arguments, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
    CHECK((!before.empty() && read(file) == before));
  }

  std::vector<std::string> named(const std::string& folder, const std::string& extension) const {
    std::vector<std::string> names;
    for (const fs::path& each : fs::directory_iterator{path(folder)}) {
      if (each.extension() == extension) {
        names.push_back(folder + "/" + each.filename().string());
      }
    }
    std::ranges::sort(names);
    return names;
  }
};

TEST_CASE("No output replaces a file that the run reads however it is named") {
  const StressCases folder;
  const std::string replay = " --set workload.model=page-trace --set workload.trace=my-trace.csv ";
  fs::create_symlink("my-trace.csv", folder.path("soft"));
  fs::create_hard_link(folder.path("my-trace.csv"), folder.path("hard"));
  for (const char* output : {"--trace my-trace.csv", "--batches ./soft", "--vcd hard"}) {
    folder.check_kept("my-trace.csv", "run" + replay + output);
  }
  folder.check_kept("my-trace.csv", "compare" + replay + "--html my-trace.csv");
  for (const std::string command : {"run", "compare", "describe", "sensitivity"}) {
    folder.check_kept("machine.toml", command + " own-preset.toml --json machine.toml");
  }
  folder.write("derived.toml", "base = 'machine.toml'\n");
  folder.check_kept("machine.toml", "run --set preset=derived.toml --json machine.toml");
  folder.check_kept("own-preset.toml", "run - --json own-preset.toml <own-preset.toml");
  fs::copy(LAEGIS_TEST_PLUGINS "/libretries.so", folder.path("mine.so"));
  folder.check_kept("mine.so", "list --plugin mine.so --json mine.so");

  folder.succeed("run" + replay + "--json result.json");
  folder.check_kept("my-trace.csv", "run result.json --html my-trace.csv");
  folder.check_kept("result.json", "diff result.json result.json --json result.json");
}

TEST_CASE("No output replaces a file that only the run finds") {
  const StressCases folder;
  fs::copy(LAEGIS_SOURCE "/tests/released/0.1.0/inputs/kernel-1.traceg", folder.path(""));
  folder.write("kernelslist.g", "kernel-1.traceg\n");
  folder.check_kept("kernel-1.traceg",
                    "run --set workload.model=accelsim --json other.json "
                    "--set workload.trace=kernelslist.g --trace kernel-1.traceg");
  CHECK_FALSE(fs::exists(folder.path("other.json")));
}

TEST_CASE("A report replaces none of the sweep's files but the report") {
  const StressCases folder;
  folder.succeed("sweep one-run.toml --out h");
  for (const std::string& file :
       Sets{"h/study.manifest", "h/results.csv"} + folder.named("h", ".json")) {
    folder.check_kept(file, "report h --html " + file);
    folder.check_kept(file, "diff h h --json " + file);
  }
  folder.succeed("report h --html h/report.html");
}

TEST_CASE("A sweep keeps or refuses tables that it did not write") {
  const StressCases folder;
  const std::string sweep = "sweep one-run.toml --out g";
  folder.write("seeded.toml", folder.read("one-run.toml") + "seed = [1, 2]\n");
  folder.succeed(sweep);
  folder.write("g/seeds.csv", "mine\n");
  folder.succeed(sweep);
  folder.check_kept("g/seeds.csv", "sweep seeded.toml --out g", "g/seeds.csv: no sweep wrote this");

  fs::remove(folder.path("g/seeds.csv"));
  folder.succeed("sweep seeded.toml --out g");
  folder.succeed(sweep);
  CHECK_FALSE(fs::exists(folder.path("g/seeds.csv")));

  folder.write("g/summary.csv", "case;geomean;my notes\n");
  folder.write("g/report.html", "<p>mine");
  folder.check_kept("g/summary.csv", sweep, "g/summary.csv, g/report.html: no sweep wrote this");
}

TEST_CASE("A sweep keeps another study's results whatever their names") {
  const StressCases folder;
  folder.succeed("sweep name-1.toml --out z");
  folder.succeed("sweep name-2.toml --out z");
  REQUIRE(folder.named("z", ".json").size() == 2);
  CHECK(folder.named("z", ".json")[0].starts_with("z/基线_"));

  folder.write("other/name-2.toml", folder.read("name-2.toml"));
  folder.succeed("sweep other/name-2.toml --out z --set seed=2");
  for (const std::string study : {"name-1", "name-2"}) {
    CHECK(contains(folder.succeed("sweep " + study + ".toml --out z").err, "0 to do"));
  }
  CHECK(folder.named("z", ".json").size() == 3);
}

TEST_CASE("A long name is cut between its letters") {
  const StressCases folder;
  std::string name;
  while (name.size() < 190) {
    name += "基";
  }
  folder.write("long.toml", folder.read("one-run.toml") + "[[case]]\nname = '" + name + "'\n");
  folder.succeed("sweep long.toml --out z");
  folder.succeed("report z --html page.html");
  CHECK(folder.named("z", ".json").at(0).starts_with("z/" + name.substr(0, 102) + "_"));
}

TEST_CASE("A damaged or missing manifest is written again and a later one is left alone") {
  const StressCases folder;
  const std::string sweep = "sweep one-run.toml --out m";
  folder.succeed(sweep);
  const std::string manifest = folder.read("m/study.manifest");
  for (const std::string& damage : Sets{"", manifest.substr(0, 80), "<html>", "{}"}) {
    folder.write("m/study.manifest", damage);
    CHECK(contains(folder.laegis("report m --html a.html").err, "Sweep the study again"));
    CHECK(contains(folder.succeed(sweep).err, "the results are kept\nruns: 0 to do"));
    CHECK(folder.read("m/study.manifest") == manifest);
  }
  fs::remove(folder.path("m/study.manifest"));
  fs::remove(folder.path("m/.laegis-lock"));
  CHECK(contains(folder.succeed(sweep).err, "0 to do"));

  folder.write("m/study.manifest", R"({"manifest_format": 2})");
  folder.check_kept("m/study.manifest", sweep, "has format 2");
  folder.write("other/study.manifest", "my list");
  folder.check_kept("other/study.manifest", "sweep one-run.toml --out other",
                    "no sweep wrote this");
}

TEST_CASE("The next run clears what a killed one left but not what a live one writes") {
  const StressCases folder;
  folder.write("kill.sh", R"sh(mkdir k
    "$1" run --set workload.model=gemm --set workload.n=4096 --json k/r.json --trace k/t.json &
    until [ "$(ls -A k | wc -l)" = 2 ]; do sleep 0.05; done
    "$@" && ls -A k | wc -l
    kill -9 $!; wait
    "$@" && ls -A k)sh");
  CHECK(folder.laegis("list presets --json k/list.json", "sh kill.sh").out == "3\nlist.json\n");
}

TEST_CASE("An output keeps the mode of the file that it replaces") {
  const StressCases folder;
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("r.json", "old"), mode);
  folder.succeed("run own-preset.toml --json r.json");
  CHECK(Json::accept(folder.read("r.json")));
  CHECK(fs::status(folder.path("r.json")).permissions() == mode);
}

TEST_CASE("A slow run is not a stalled one") {
  const Sets slow{"preset=h100", "scheme=ideal", "workload.model=2dconv",
                  "workload.footprint=1MiB"};
  for (const std::string cost : {"cpu.conversion_page=1ms", "cpu.conversion_call=1s"}) {
    CHECK(run(slow + Sets{cost}).at("status") == "ok");
  }
  const std::string message =
      run(slow + Sets{"cpu.conversion_page=1ms", "watchdog=1ms"}).at("message");
  CAPTURE(message);
  CHECK(contains(message, "the key watchdog sets: the application thread works or sleeps"));
}

TEST_CASE("A dry run lists what is left to do and writes nothing") {
  const StressCases folder;
  folder.write("seeded.toml", folder.read("one-run.toml") + "seed = [1, 2]\n");
  CHECK(contains(folder.succeed("sweep seeded.toml --out d --dry-run").out, "2 to do, 0 already"));
  CHECK_FALSE(fs::exists(folder.path("d")));
  folder.succeed("sweep seeded.toml --out d --set seed=1");
  const std::string manifest = folder.read("d/study.manifest");
  CHECK(folder.succeed("sweep seeded.toml --out d --dry-run")
            .out.starts_with("  baseline, 2\nruns: 1 to do"));
  CHECK(folder.read("d/study.manifest") == manifest);
  CHECK(folder.laegis("sweep seeded.toml --out seeded.toml/d --dry-run").status == 2);
  CHECK(folder.laegis("sweep seeded.toml --out d --dry-run --set hbm.capacity=1025MiB").status ==
        2);
}

} // namespace
} // namespace laegis::test

#include "scenarios/replay/accelsim/accelsim_list.h"
#include "scenarios/replay/host/host_requests.h"
#include "scenarios/replay/profile/formats/profile_files.h"
#include "scenarios/replay/profile/nsys_summary.h"
#include "tests/platform/runs.h"
#include "tests/support/dice.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace laegis::test::damaged_traces {
namespace {

namespace fs = std::filesystem;

void read_accelsim(const std::string& path, bool partial = false) {
  traces::accelsim::BlockRounds rounds{32, 8};
  traces::AccessTrace trace{true};
  traces::accelsim::record_trace(path, partial, rounds, trace);
}

void read_host(const std::string& path) {
  traces::HostRequests requests{path, Frequency{1'000'000'000}};
  while (requests.next()) {}
}

Count count_lines(const std::string& path) {
  LineReader lines{path};
  while (lines.next()) {}
  return lines.number();
}

/// A copy of one folder of tests/cases/traces.
struct Cases : Folder {
  explicit Cases(const std::string& name) {
    fs::copy(LAEGIS_SOURCE "/tests/cases/traces/" + name, path(""));
  }

  /// Returns the name of a compressed copy.
  std::string packed(const std::string& name, const std::string& tool) const {
    REQUIRE(std::system((tool + " -k " + path(name)).c_str()) == 0);
    return name + (tool == "xz" ? ".xz" : ".gz");
  }
};

/// Some file systems flush a file that is overwritten, which would take most of a test's time.
std::string rewrite(const Folder& folder, const std::string& name, const std::string& text) {
  fs::remove(folder.path(name));
  return folder.write(name, text);
}

void mutate(std::string& text, Dice& dice) {
  const std::size_t at = dice.below(text.size() + 1);
  const std::size_t word = text.find_last_of(" \t\n,(", at) + 1;
  switch (dice.below(6)) {
  case 0: text.replace(at, 1, 1, static_cast<char>(dice.word())); break;
  case 1: text.erase(at, dice.between(1, 20)); break;
  case 2: text.insert(at, text.substr(dice.below(text.size() + 1), dice.between(1, 80))); break;
  case 3: text.replace(at, 4, 4, dice.pick({'\0', '\xFF'})); break;
  case 4: text.resize(at); break;
  default:
    text.replace(word, text.find_first_of(" \t\n,)", word) - word,
                 dice.pick({"", "0", "1", "3", "4", "32", "-1", "65536", "4294967295", "0x", "W",
                            "18446744073709551615", "0xffffffffffffffff", "-9223372036854775808",
                            "Val", "UBLKCP.S.S", "HGMMA"}));
  }
}

/// Anything but a result or a refusal that names a file fails the test, as does CTest's timeout.
void check_mutants(const Folder& folder, const std::function<void(const std::string&)>& read) {
  const Count seed = from_environment("LAEGIS_MUTATION_SEED", 1);
  const Count mutants = from_environment("LAEGIS_MUTANTS", 300);
  std::vector<std::string> names = folder.files();
  std::ranges::sort(names);
  Dice dice{seed};
  Count refused = 0;
  for (const std::string& name : names) {
    const std::string original = folder.read(name);
    read(folder.path(name));
    for (Count mutant = 0; mutant < mutants; ++mutant) {
      std::string text = original;
      for (Count left = dice.between(1, 3); left > 0; --left) {
        mutate(text, dice);
      }
      CAPTURE(seed, name, mutant);
      try {
        read(rewrite(folder, name, text));
      } catch (const InputError& error) {
        REQUIRE(contains(error.what(), folder.path("")));
        ++refused;
      }
    }
    folder.write(name, original);
  }
  CHECK(refused > 0);
  CHECK(refused < mutants * names.size());
}

TEST_CASE("a mutated Accel-Sim trace is read or refused") {
  const Cases folder{"accelsim"};
  folder.packed("v6.traceg", "xz");
  bool partial = false;
  check_mutants(folder, [&](const std::string& path) { read_accelsim(path, partial = !partial); });
}

TEST_CASE("a mutated host trace is read or refused") {
  const Cases folder{"host"};
  folder.write("relative.rstl", folder.read("restart.stl"));
  folder.write("writebacks", "3 64\n0 0x80 256\n");
  check_mutants(folder, read_host);
}

void read_profile(const std::string& calls, const std::string& work) {
  const nsys::Trace trace{nsys::ProfileFiles{calls, work}.read(), 0};
  REQUIRE(nsys::TraceSummary{trace, 1}.last_work_end > -nsys::longest_profile);
}

TEST_CASE("a mutated profile is read or refused") {
  const Cases kineto{"kineto"};
  const Folder whole;
  whole.write("t.json", kineto.read("two-steps.json"));
  whole.write("t.json.gz", kineto.read("two-steps.json.gz"));
  sqlite3* database = nullptr;
  sqlite3_open(whole.path("t.sqlite").c_str(), &database);
  const std::string sql =
      "PRAGMA page_size = 512; PRAGMA synchronous = OFF;" + Cases{"sqlite"}.read("two-steps.sql");
  CHECK(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  check_mutants(whole, [](const std::string& path) { read_profile(path, path); });

  const Cases csv{"csv"};
  const Folder reports;
  const std::string api = reports.write("api.csv", csv.read("two-steps.api.csv"));
  const std::string gpu = reports.write("gpu.csv", csv.read("two-steps.gpu.csv"));
  check_mutants(reports, [&](const std::string&) { read_profile(api, gpu); });
}

TEST_CASE("a compressed trace that is cut anywhere is refused") {
  const Cases folder{"accelsim"};
  for (const auto& [name, format] : {std::pair{folder.packed("v6.traceg", "gzip"), "gzip"},
                                     {folder.packed("v6.traceg", "xz"), "xz"},
                                     {"kernel-1.tracez", ".tracez"}}) {
    const std::string whole = folder.read(name);
    for (std::size_t size = 6; size < whole.size(); ++size) {
      const std::string path = rewrite(folder, name, whole.substr(0, size));
      const std::string message = message_of<InputError>([&] { read_accelsim(path, true); });
      CAPTURE(path, size, message);
      REQUIRE(contains(message, fmt::format("the {} data is cut or damaged", format)));
    }
  }
}

TEST_CASE("a compressed trace is known by its first bytes, and may have several members") {
  const Cases folder{"host"};
  for (const char* tool : {"gzip", "xz"}) {
    const std::string member = folder.read(folder.packed("restart.stl", tool));
    CHECK(count_lines(folder.write("t", member + member)) == 10);
  }
  CHECK(count_lines(folder.write("t.gz", folder.read("restart.stl"))) == 5);
}

TEST_CASE("a compressed trace that unpacks past its limit is refused before it is parsed") {
  const Cases folder{"host"};
  folder.write("blank", std::string(1 << 20, '\n'));
  for (const auto& [tool, ratio] : {std::pair{"gzip", 200}, {"xz", 2000}}) {
    const std::string member = folder.read(folder.packed("blank", tool));
    std::string members;
    for (int each = 0; each < 257; ++each) {
      members += member;
    }
    LineReader lines{folder.write("t", members)};
    const std::string message = message_of<InputError>([&] {
      while (lines.next()) {}
    });
    CAPTURE(message);
    CHECK(contains(message, fmt::format("past the limit of 256MiB or {} times its size", ratio)));
    CHECK(lines.number() < 16 << 20);
  }
}

TEST_CASE("lines that span the pieces of a file stay whole") {
  const Folder folder;
  const std::vector<std::size_t> lengths{65535, 0, 65536, 1 << 20, 3, 200'000};
  std::string text;
  for (const std::size_t length : lengths) {
    text += std::string(length, 'a') + "\n";
  }
  text.pop_back();
  LineReader lines{folder.write("t", text)};
  for (const std::size_t length : lengths) {
    CHECK(lines.next().value().size() == length);
    CHECK(lines.unterminated() == (length == lengths.back()));
  }
  CHECK(!lines.next());
}

} // namespace
} // namespace laegis::test::damaged_traces

#include "platform/io/child_process.h"
#include "platform/record/dump/page_table_walk.h"
#include "tests/platform/runs.h"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

namespace laegis::test {
namespace {

const std::string triad = "run --set workload.model=triad --set workload.footprint=6MiB ";

Json dump_of(const std::string& arguments) {
  return Json::parse(Folder{}.laegis(arguments + " --dump -").out);
}

Count mapped_pages(const Json& dump) {
  Count pages = 0;
  for (const Json& block : dump.at("page_tables").at("blocks")) {
    for (const Json& mapping : block.at("mappings")) {
      pages += mapping.at("pages").get<Count>();
    }
  }
  return pages;
}

/// Page tables written by hand, from the device interface's description.
class Tables {
public:
  std::uint64_t& operator[](std::uint64_t address) { return words_.at(address / 8); }

  AddressSpace walk() const {
    return walk_page_tables(GpuAddr{0x1000}, 1_GiB, [&](GpuAddr address, ByteSpan into) {
      const bool exists = address.value + into.size() <= 8 * words_.size();
      if (exists) {
        std::memcpy(into.data(), &words_[address.value / 8], into.size());
      }
      return exists;
    });
  }

private:
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(0x2000);
};

constexpr std::uint64_t present = 2;

TEST_CASE("a dump between batches maps the pages that the batches have moved") {
  const Folder folder;
  REQUIRE(folder.laegis(triad + "--batches b.csv").status == 0);
  std::istringstream csv{folder.read("b.csv")};
  std::string header;
  csv >> header;
  Count moved = 0;
  Count start_ns = 0;
  Count buffered = 0;
  for (int row = 1; row <= 3; ++row) {
    Count number = 0;
    Count faults = 0;
    Count pages = 0;
    char comma = 0;
    csv >> number >> comma >> start_ns >> comma >> buffered >> comma >> faults >> comma >> pages >>
        header;
    moved += row < 3 ? pages : 0;
  }
  REQUIRE(moved > 0);

  const Json dump = dump_of(triad + fmt::format("--dump-at {}ns", start_ns));
  CHECK(dump["format"] == 1);
  CHECK(dump["taken"] == "at-time");
  CHECK(dump["time_ns"] == start_ns);
  CHECK(dump["page_tables"]["problem_count"] == 0);
  CHECK(mapped_pages(dump) == moved);
  CHECK(dump["fault_buffer"]["entries"].size() == buffered);
}

TEST_CASE("a dump opens the pending faults of a ring that has wrapped") {
  for (const std::string scheme : {"plain", "laegis-ifn"}) {
    const std::string run = triad + "--set gpu.fault_buffer.entries=50 --set scheme=" + scheme;
    const std::string log = Folder{}.laegis(run + " --log gpu.faults=trace,driver.batch=info").err;
    const Count start_ns = std::stoull(log.substr(log.find("start_ns=", log.find("batch 4 ")) + 9));
    const Json buffer = dump_of(run + fmt::format(" --dump-at {}ns", start_ns))["fault_buffer"];
    CHECK(buffer["overflow"] == true);
    CHECK(buffer["put"] < buffer["get"]);
    REQUIRE(buffer["entries"].size() == 49);
    for (const Json& entry : buffer["entries"]) {
      const auto text = [&](const char* key) { return entry.at(key).get<std::string>(); };
      CHECK(contains(log, fmt::format("page={} access={} type={} sm={} slot={}\n", text("page"),
                                      text("access"), text("type"), entry["sm"].get<Count>(),
                                      entry["slot"].get<Count>())));
    }
  }
}

TEST_CASE("a dump has the same IV Bank entries whether they are cached or written back") {
  const std::string run = triad + "--set gpu.iv_store.headroom=100 --set gpu.iv_cache.entries=";
  const Folder::Exit exit = Folder{}.laegis(run + "16 --dump - --log gpu.commands=debug");
  Json cached = Json::parse(exit.out)["iv_bank"];
  Json written = dump_of(run + "1")["iv_bank"];
  REQUIRE(cached.size() == 3);
  REQUIRE(written.size() == 3);
  Count dirty = 0;
  for (Count i = 0; i < 3; ++i) {
    const std::string advance = fmt::format("ADVANCE_IV id={}\n", cached[i]["id"].get<Count>());
    Count advances = 0;
    for (auto at = exit.err.find(advance); at != std::string::npos; ++advances) {
      at = exit.err.find(advance, at + 1);
    }
    // 2^77 less 512 for each RV that is left.
    CHECK(cached[i]["rv"] ==
          fmt::format("0x1fffffffffffffff{:04x}", 0x10000 - 512 * (100 - advances)));
    CHECK(cached[i]["dirty"] == true);
    dirty += std::exchange(written[i]["dirty"], true) == true ? 1U : 0U;
  }
  CHECK(dirty <= 1);
  CHECK(written == cached);
}

TEST_CASE("a dump says that the run ended before its time") {
  const Folder::Exit exit = Folder{}.laegis(triad + "--dump - --dump-at 5s");
  CHECK(contains(exit.err, "before --dump-at 5s"));
  const Json dump = Json::parse(exit.out);
  CHECK(dump["taken"] == "at-end");
  CHECK(dump["wanted_ns"] == 5'000'000'000);

  const Json failed = dump_of("run flip-h2d --dump-at 5s");
  CHECK(failed["taken"] == "on-failure");
  CHECK(contains(failed["message"].get<std::string>(), "does not verify"));
  CHECK(dump_of(triad + "--dump-at 0ns")["page_tables"].is_null());
}

TEST_CASE("a dump shows where another driver has stalled") {
  const Json dump = Json::parse(in_child_process([] {
    const Sets sets{"driver.model=test-small", "driver.bug=forgets-replay", "workload.model=triad",
                    "workload.footprint=6MiB"};
    std::ostringstream out;
    run_in_this_process(Scenario{"", sets}.resolve(), {.dump = &out});
    return out.str();
  }));
  CHECK(dump["taken"] == "on-failure");
  CHECK(mapped_pages(dump) == 512); // it serves one fault, with a whole block
  const Json& launches = dump["channels"].back();
  CHECK(launches["put"] == 1);
  CHECK(launches["get"] == 0);
}

TEST_CASE("a walk merges pages and a big page hides the small ones") {
  Tables tables;
  tables[0x1000] = 0x2000 | present;
  tables[0x2000] = 0x3000 | present;
  tables[0x3000 + 8] = 0x4000 | present;
  tables[0x4000] = 0x5000 | present;
  tables[0x5000 + 16] = 0x6100 | present;
  tables[0x5000 + 24] = 0x7000 | present | 0x41; // ID 3
  tables[0x6100 + 8] = 0x210000 | 1;
  for (const std::uint64_t page : {0U, 1U, 2U, 3U, 17U}) {
    tables[0x7000 + 8 * page] = (0x400000 + 0x1000 * page) | 1 | (page == 3 ? 0x20 : 0);
  }
  const AddressSpace space = tables.walk();
  CHECK(space.problems.empty());
  REQUIRE(space.blocks.size() == 1);
  CHECK(index_of(space.blocks[0].id) == 3);
  std::vector<std::string> runs;
  for (const AddressSpace::Mapping& run : space.blocks[0].mappings) {
    runs.push_back(fmt::format("{:x}+{:x} at {:x} {}", run.address.value, run.size.value,
                               run.frame.value, run.writable ? "rw" : "ro"));
  }
  CHECK(runs == std::vector<std::string>{"4000200000+3000 at 400000 rw",
                                         "4000203000+1000 at 403000 ro",
                                         "4000210000+10000 at 210000 rw"});
}

TEST_CASE("a walk of broken page tables ends and names the problems") {
  Tables tables;
  tables[0x1000] = 0x2000 | present;
  tables[0x1008] = 0x4000'0000 | present;
  for (std::uint64_t entry = 1; entry < 512; ++entry) {
    tables[0x2000 + 8 * entry] = 0x2000 | present;
  }
  tables[0x2000] = 0x3000 | present;
  tables[0x3000] = 0x4000 | present;
  tables[0x4000] = 0x5000 | present;
  tables[0x4008] = 0x20000 | present;
  tables[0x5000] = 0x3ff0'0000 | 1;
  const AddressSpace space = tables.walk();
  CHECK(space.problem_count == 514);
  REQUIRE(space.problems.size() == 100);
  CHECK(space.problems[0] == "the frame at 0x3ff00000, for 0x0, is past the end of HBM");
  CHECK(contains(space.problems[1], "0x20000, for 0x20000000, cannot be read"));
  CHECK(space.problems[2] == "the table at 0x2000, for 0x800000000000, is reached a second time");
}

} // namespace
} // namespace laegis::test

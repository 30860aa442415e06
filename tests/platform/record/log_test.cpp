#include "platform/record/log/event_log.h"
#include "tests/platform/runs.h"

#include <set>
#include <sstream>

namespace laegis::test {
namespace {

const std::string small = "run oversubscribed --set workload.footprint=6MiB ";

struct Line {
  double time_us = 0;
  std::string level;
  std::string component;
  std::string text;
};
using Lines = std::vector<Line>;

Lines lines_of(const std::string& log) {
  Lines lines;
  std::istringstream in{log};
  std::string unit;
  for (Line line; in >> line.time_us >> unit >> line.level >> line.component >> std::ws &&
                  std::getline(in, line.text);) {
    lines.push_back(line);
  }
  REQUIRE(in.eof());
  return lines;
}

Count count(const Lines& lines, std::string_view part) {
  return static_cast<Count>(
      std::ranges::count_if(lines, [&](const Line& line) { return contains(line.text, part); }));
}

Count sum_of_lines(const Lines& lines, std::string_view part, const std::string& field) {
  Count total = 0;
  for (const Line& line : lines) {
    if (contains(line.text, part)) {
      total += std::stoull(line.text.substr(line.text.find(" " + field + "=") + field.size() + 2),
                           nullptr, 0);
    }
  }
  return total;
}

TEST_CASE("log and waveform and dump leave the result as it is") {
  const Folder folder;
  for (const std::string run :
       {"run oversubscribed --set workload.footprint=6MiB", "run flip-h2d"}) {
    REQUIRE(folder.laegis(run + " --json alone.json").status == 0);
    for (const std::string time : {"0ns", "1.2345ms"}) {
      CAPTURE(run, time);
      CHECK(folder.laegis(run + " --json seen.json --log trace --vcd v --dump d --dump-at " + time)
                .status == 0);
      CHECK(folder.read("seen.json") == folder.read("alone.json"));
    }
  }
}

TEST_CASE("the log is in order of time and agrees with the counters") {
  const Folder folder;
  const Lines lines = lines_of(folder.laegis(small + "--json r.json --log trace").err);
  const Json result = Json::parse(folder.read("r.json"));
  REQUIRE(counter(result, "driver.evictions") > 0);

  CHECK(std::ranges::is_sorted(lines, {}, &Line::time_us));
  CHECK(count(lines, "ends: buffered=") == counter(result, "driver.batches"));
  CHECK(count(lines, " REPLAY") == counter(result, "driver.batches"));
  CHECK(count(lines, "fault page=0x") ==
        counter(result, "gpu.fault_buffer.faults") + counter(result, "gpu.fault_buffer.dropped"));
  CHECK(count(lines, "evict block=") == counter(result, "driver.evictions"));
  CHECK(count(lines, "advance id=") == count(lines, " ADVANCE_IV id="));
  CHECK(sum_of_lines(lines, " DECRYPT host=0x", "size") ==
        4096 * counter(result, "driver.pages_h2d"));
  CHECK(sum_of_lines(lines, "migrate to=gpu", "copied") == counter(result, "driver.pages_h2d"));
  CHECK(count(lines, "open bank-page h2d") == counter(result, "driver.pages_h2d"));
  CHECK(count(lines, "seal ") == result["audit"]["messages"]);

  CHECK(count(lines, "write CHANNEL_PUT[1] = ") > 0);
  CHECK(count(lines, "write CHANNEL_PUT[1] = ") == count(lines, "vector 2 (channel1)"));
  CHECK(count(lines, "application: read CONFIDENTIAL = 1") > 0);
  CHECK(count(lines, "fault-service: write FAULT_GET = 0x80000080 (index=128 clear_overflow=1)") >
        0);
  CHECK(lines.back().text == "the run ends: ok");
}

TEST_CASE("the longest prefix decides a component's level") {
  using Seen = std::set<std::string>;
  const auto seen = [](const std::string& spec) {
    Seen kinds;
    for (const Line& line : lines_of(Folder{}.laegis(small + "--log " + spec).err)) {
      kinds.insert(line.component + " " + line.level);
    }
    return kinds;
  };
  CHECK(seen("warning").empty());
  CHECK(seen("driver=info") == Seen{"driver.batch info", "driver.eviction info"});
  CHECK(seen("gpu.kernels=off,gpu=debug,info,driver=off") ==
        Seen{"gpu.commands debug", "platform info"});
}

TEST_CASE("the log names rotations and ends with the failure") {
  const Folder folder;
  const Lines rotation = lines_of(folder.laegis("run key-rotation --log debug").err);
  CHECK(count(rotation, "rotate keys=bank generation=1 ") == 1);
  CHECK(count(rotation, "rotate keys=bank") == count(rotation, " ROTATE_BANK_KEYS"));

  const Lines attack = lines_of(folder.laegis("run flip-h2d --log warning").err);
  REQUIRE(attack.size() == 2);
  CHECK(attack[0].component == "gpu.copy_engine");
  CHECK(attack[0].text.starts_with("reject bank-page h2d"));
  CHECK(attack[1].text.starts_with("integrity-failure: gpu.copy_engine"));
}

TEST_CASE("a plug-in's components are heard and a name that never spoke is pointed out") {
  const LogFilter filter{"mine=debug,mine.pol=trace", LogFilter::Names::any};
  Probes probes;
  std::ostringstream out;
  EventLog log{filter, probes, out};
  probes.log({2500ns, "mine.pool", LogLevel::debug, "second"});
  probes.log({1us, "mine.pool", LogLevel::trace, "too fine"});
  probes.log({1us, "mine", LogLevel::info, "first"});
  probes.log({1us, "miner", LogLevel::info, "another component"});
  log.finish({});
  CAPTURE(out.str());
  CHECK(out.str().starts_with("      1.000us info    mine             first\n"
                              "      2.500us debug   mine.pool        second\n"
                              "note: --log heard nothing from the unknown component 'mine.pol'; "
                              "did you mean 'mine.pool'?"));
}

TEST_CASE("a wrong log or dump option is refused before anything is written") {
  const std::map<std::string, std::string> cases{
      {"--log debgu", "--log: unknown level 'debgu'; did you mean 'debug'?"},
      {"--log gpu.comands=info", "unknown component 'gpu.comands'; did you mean 'gpu.commands'?"},
      {"--log driver", "needs a level, as in driver=debug"},
      {"--log info,", "'' is neither LEVEL nor COMPONENT=LEVEL"},
      {"--log =info", "'=info' is neither"},
      {"--dump-at 1ms", "--dump-at: it needs --dump FILE"},
      {"--dump d --dump-at 5", "--dump-at: '5' needs a unit"},
      {"--dump v", "is the same file"}};
  for (const auto& [options, message] : cases) {
    const Folder folder;
    const Folder::Exit exit = folder.laegis(small + "--vcd v " + options);
    CAPTURE(options, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
    CHECK(folder.files().empty());
  }
}

TEST_CASE("gdb stops in firmware and tells the thread and its time") {
  const Folder folder;
  const std::string gdb = "DEBUGINFOD_URLS= gdb -nx -batch ";
  if (!contains(folder.laegis("--version", gdb + "-ex run --args").out, "exited normally")) {
    return skip("gdb is missing, or may not trace here");
  }
  folder.write("session", "set breakpoint pending on\n"
                          "break laegis::uvm::FaultService::service_batch\n"
                          "run\n"
                          "call (void) laegis_where()\n");
  const Folder::Exit exit = folder.laegis(small, gdb + "-x session --args");
  CAPTURE(exit.out, exit.err);
  const std::size_t stop = exit.out.find("\nBreakpoint 1"); // the first line only sets it
  CHECK(exit.out.find("laegis::uvm::FaultService::service_batch", stop) != std::string::npos);

  REQUIRE(folder.laegis(small + "--batches batches.csv").status == 0);
  const std::string csv = folder.read("batches.csv");
  const Count first_batch_ns = std::stoull(csv.substr(csv.find("\n1,") + 3), nullptr, 0);
  CHECK(contains(exit.err, "thread fault-service at " + std::to_string(first_batch_ns) + " ns"));
}

} // namespace
} // namespace laegis::test

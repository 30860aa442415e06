#include "tests/scenarios/replay/access_traces.h"

#include <fmt/format.h>

namespace laegis::test::access_traces {
namespace {

const std::string hopper_cases = LAEGIS_SOURCE "/tests/cases/traces/accelsim/";

/// A kernel of one warp, whose instructions start at line 8. Each begins with its mask.
std::string one_warp(const std::vector<std::string>& instructions, int version = 6) {
  std::string text = fmt::format("-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
                                 "-accelsim tracer version = {}\n"
                                 "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = {}\n",
                                 version, instructions.size());
  for (const std::string& instruction : instructions) {
    text += "0000 " + instruction + "\n";
  }
  return text + "#END_TB\n";
}

Json replay_warp(const std::vector<std::string>& instructions, int version = 6) {
  const Folder folder;
  return replay("accelsim", folder.write("k", one_warp(instructions, version)));
}

TEST_CASE("a kernel is the same in version 6, with clusters and as .tracez") {
  const Json control =
      run({"workload.model=accelsim", "workload.trace=" + hopper_cases + "v5.traceg"});
  CHECK(control["time_ns"] == 366'197);
  for (const char* name :
       {"v6.traceg", "second-immediate.traceg", "cluster-lines.traceg", "kernel-1.tracez"}) {
    CAPTURE(name);
    const Json result = run({"workload.model=accelsim", "workload.trace=" + hopper_cases + name});
    CHECK(result["time_ns"] == control["time_ns"]);
    CHECK(result["figures"] == control["figures"]);
  }
  const Json listed = replay("accelsim", hopper_cases + "kernelslist.g");
  CHECK(figure(listed, "copies") == 1);
  CHECK(figure(listed, "cpu_bytes") == 8192);
  CHECK(figure(listed, "instructions") == 10);
  CHECK(figure(listed, "gpu_bytes") == 512);
  CHECK(figure(listed, "touched_pages") == 4);
}

TEST_CASE("a .tracez may have a dictionary, several chunks to a warp, and a warp without any") {
  // Its 2 blocks have 3 warps of 100, 100 and 0 loads, in chunks of 32 with no last line end.
  const Json result = replay("accelsim", hopper_cases + "dictionary.tracez");
  CHECK(figure(result, "loads") == 400);
  CHECK(counter(result, "gpu.sm.bytes") == 400 * 128);
}

TEST_CASE("what follows an instruction's addresses moves no memory") {
  std::string per_lane = "32";
  for (int lane = 0; lane < 32; ++lane) {
    per_lane += fmt::format(" {:016x}", ~Count{0} - static_cast<Count>(lane));
  }
  const std::string load = "00000003 1 R4 LDG.E 2 UR4 R255 4 2 0x5000 4096 ";
  for (const int version : {5, 6}) {
    const Json result =
        replay_warp({load + "0", load + "-1 18446744073709551615", load + "7 NoVal",
                     load + "0 -8 Val 1 ff " + per_lane + " 1 0", load + "0 Val 1 0 1 0 1 0"},
                    version);
    CHECK(figure(result, "gpu_bytes") == 5 * 8);
    CHECK(figure(result, "touched_pages") == 2);
  }
}

TEST_CASE("a TMA instruction moves its elements, whatever its lanes") {
  const Json tiles = replay("accelsim", hopper_cases + "tma.traceg");
  CHECK(figure(tiles, "instructions") == 5);
  CHECK(figure(tiles, "loads") == 1);
  CHECK(figure(tiles, "stores") == 1);
  CHECK(figure(tiles, "skipped_inactive") == 1);
  CHECK(figure(tiles, "touched_pages") == 3);
  CHECK(counter(tiles, "gpu.sm.bytes") == 64 + 32);

  std::string large_tile = "UTMALDG.2D 0 16 0x400 0 131072 0 4 0x5000 8192";
  for (int element = 1; element < 8192; ++element) {
    large_tile += " 16";
  }
  const std::vector<std::tuple<std::string, std::string, Count>> cases{
      {"UTMALDG.2D.MULTICAST 0 16 0x400 1 0x0003 32 0 4 0x5000 2 -16", "loads", 32},
      {"UTMAPF.L2.2D 0 16 0x0 0 16 0 3 1 0x5000", "loads", 16},
      {"UBLKPF.L2 0 16 0x0 0 16 0 4 0x5000 1", "loads", 16},
      {"UBLKCP.S.G 0 65536 0x400 0 65536 0 4 0x5000 1", "loads", 65536},
      {"UBLKCP.G.S 0 16 0x0 0 16 0 4 0x5000 1", "stores", 16},
      {"UBLKRED.G.S.ADD 0 16 0x0 0 16 0 4 0x5000 1", "atomics", 16},
      {"UTMAREDG.2D.ADD 0 16 0x0 0 16 0 4 0x5000 1", "atomics", 16},
      {large_tile, "loads", 131072},
      // The tracer counts elements that are out of bounds or in shared memory, and lists none.
      {"UTMALDG.2D 0 16 0x400 0 64 16 4 0x5000 4 16 16", "loads", 48},
      {"UTMALDG.2D 0 16 0x400 0 64 32 3 4 0x5000 0x5010", "loads", 32},
      {"UTMALDG.2D 0 16 0x400 0 64 64 4 0x0 4", "skipped_inactive", 0},
      {"UBLKCP.S.S 0 16 0x400 0 64 0 4 0x0 4", "skipped_shared", 0},
      {"UTMALDG.2D 0 16 0x400 0 32 16 4 0x5000 2 16", "loads", 32}};
  for (const auto& [instruction, kind, bytes] : cases) {
    for (const int version : {5, 6}) {
      CAPTURE(instruction.substr(0, 80), version);
      const Json result = replay_warp(
          {"00000001 0 " + instruction + (version == 6 ? " 0 0 NoVal" : " 0 0")}, version);
      CHECK(figure(result, kind) == 1);
      CHECK(counter(result, "gpu.sm.bytes") == bytes);
    }
  }
}

TEST_CASE("a warp's TMA tiles fault together unless it waits between them") {
  const auto batches = [](const std::string& between) {
    return counter(replay_warp({"00000001 0 UTMALDG.1D 0 16 0x400 0 16 0 4 0x5000 1 0",
                                "00000001 0 " + between + " 0 4 2 0x400 0",
                                "00000001 0 UTMALDG.1D 0 16 0x400 0 16 0 4 0x9000 1 0"}),
                   "driver.batches");
  };
  CHECK(batches("SYNCS.ARRIVE.TRANS64") == 1);
  CHECK(batches("SYNCS.PHASECHK.TRANS64.TRYWAIT") == 2);
}

TEST_CASE("version 5 has Hopper's instructions with or without their own fields") {
  const Json result = replay_warp(
      {"ffffffff 1 R24 HGMMA.64x8x16.F32 1 R24 0 0", "ffffffff 1 R24 HGMMA.64x8x16.F32 1 R24 1 0 0",
       "ffffffff 1 R24 QGMMA.64x8x32.F32 1 R24 0 0 0 0", "00000001 0 UTMALDG.2D 0 0 0"},
      5);
  CHECK(figure(result, "instructions") == 4);
  CHECK(result["figures"]["unknown_opcodes"] == "'UTMALDG'");
}

TEST_CASE("a bad line of version 6 is refused with the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"NOP 0 0 NoVal", "the instruction is cut short: the immediate is missing"},
      {"NOP 0 0 0 0 0 NoVal", "'0' is left over"},
      {"NOP 0 0 0 0 NoVal 1", "'1' is left over"},
      {"NOP 1 R1 0 0 0 Val 2 0 0", "a register has 2 values, and not 1 or 32"},
      {"NOP 1 R1 0 0 0 Val 32 0", "the instruction is cut short: a register's value"},
      {"UTMALDG 0 16 0x0 2 16 0 3 1 0x0 0", "the multicast flag is 2"},
      {"UTMALDG 0 16 0x0 0 16 0 1 0x0 0 0", "the address mode of a TMA transfer is 1"},
      {"UTMALDG 0 16 0x0 0 64 0 4 0x0 4 16 0 NoVal", "expected an address difference"},
      {"UTMALDG 0 0 0x0 0 16 0 3 1 0x0 0", "the TMA transfer has addresses, but a width of 0"},
      {"UTMALDG 0 16 0x0 0 16 0 3 99999999999 0x0 0",
       "the TMA transfer is past the limit of 16MiB"}};
  for (const auto& [instruction, expected] : cases) {
    check_refusal("accelsim", one_warp({"00000001 0 " + instruction}), "t:8: " + expected);
  }
  check_refusal("accelsim", replaced(one_warp({}), "warp", "cluster id = 0,0\nwarp"),
                "t:6: expected 'cluster id = x,y,z'");
}

} // namespace
} // namespace laegis::test::access_traces

#include "tests/scenarios/replay/access_traces.h"

#include <fmt/format.h>

#include <set>

namespace laegis::test::access_traces {
namespace {

const std::string samples = LAEGIS_SOURCE "/../shared/data/accelsim/";

struct Format {
  int version = 3;
  bool line_numbers = false;
};

using Warp = std::vector<std::string>;

/// A kernel with one warp in each block.
std::string kernel_text(const std::vector<Warp>& blocks, Format format = {}) {
  std::string text = fmt::format("-kernel name = k\n-grid dim = (1,{},1)\n-block dim = (32,1,1)\n"
                                 "-shmem base_addr = 0x00007f0001000000\n"
                                 "-local mem base_addr = 0x00007f0003000000\n",
                                 blocks.size());
  text += format.version > 0 ? fmt::format("-accelsim tracer version = {}\n", format.version) : "";
  text += format.line_numbers ? "-enable lineinfo = 1\n" : "";
  text += "#traces format = whatever\n";
  for (std::size_t y = 0; y < blocks.size(); ++y) {
    text += fmt::format("#BEGIN_TB\nthread block = 0,{},0\nwarp = 0\ninsts = {}\n", y,
                        blocks[y].size());
    for (const std::string& instruction : blocks[y]) {
      text += format.version < 3 ? fmt::format("0 {} 0 0 ", y) : "";
      text += format.line_numbers ? "17 " : "";
      text += "00a0 " + instruction + (format.version >= 5 ? " 40960" : "");
      text += format.version >= 6 ? " -1 NoVal \n" : " \n";
    }
    text += "#END_TB\n";
  }
  return text;
}

Json replay_kernel(const std::string& text, const Sets& more = {}) {
  const Folder folder;
  return replay("accelsim", folder.write("kernel-1.traceg", text), more);
}

const std::string load_one = "00000001 1 R4 LDG.E 1 R2 4 0 0x5000";

TEST_CASE("every tracer version and address mode touches the pages that were counted") {
  const std::vector<Warp> blocks{
      {"00000105 1 R4 LDG.E 1 R2 4 0 0x10000 0x13000 0x13ffe",   // pages 10, 13 and 14
       "000000f0 1 R6 LDG.E.64 1 R2 8 1 0x26000 -8192",          // 26, 24, 22 and 20
       "00000000 1 R8 LDG.E 1 R2 4 1 0x0 0"},                    // none
      {"80000011 1 R4 LDG.E.U8 1 R2 1 2 0x7ff000035000 -4096 1", // two, far away
       "00000002 1 R5 LDG.E 1 R2 4 2 0x40000",                   // 40
       "ffffffff 0 STG.E 2 R2 R4 4 1 0x50000 4",                 // new, so it does not cross
       "00000001 0 RED.E.ADD 2 R2 R4 4 0 0x60000"}};             // 60
  std::set<Count> times;
  for (const Format format : {Format{0}, Format{2}, Format{3}, Format{4}, Format{4, true},
                              Format{5}, Format{5, true}, Format{6}, Format{6, true}}) {
    CAPTURE(format.version, format.line_numbers);
    const Json result = replay_kernel(kernel_text(blocks, format));
    CHECK(counter(result, "driver.pages_h2d") == 3 + 4 + 2 + 1 + 1);
    CHECK(counter(result, "gpu.sm.bytes") == 12 + 32 + 3 + 4 + 128 + 4);
    CHECK(counter(result, "gpu.sm.blocks") == 2);
    CHECK(figure(result, "touched_pages") == 12);
    CHECK(figure(result, "footprint_bytes") == 4 << 20);
    CHECK(figure(result, "loads") == 4);
    CHECK(figure(result, "stores") == 1);
    CHECK(figure(result, "atomics") == 1);
    CHECK(figure(result, "skipped_inactive") == 1);
    times.insert(result["time_ns"].get<Count>());
  }
  CHECK(times.size() == 1);
  CHECK(counter(replay_kernel(kernel_text(blocks), {"workload.preload=false"}),
                "driver.pages_h2d") == 0);
}

TEST_CASE("only global memory is replayed and the rest is counted") {
  const Json result = replay_kernel(kernel_text(
      {{"ffffffff 1 R1 LDS.U.32 1 R2 4 1 0x0 4", "ffffffff 0 STL 2 R1 R2 4 1 0xfffc00 0",
        "00000001 1 R1 LDC 1 R2 4 2 0x10", "00000001 1 R1 LD.E 1 R2 4 2 0x7f0001000010",
        "00000001 0 ST.E 1 R2 4 2 0x7f0003fffc00", "00000001 0 LDGSTS.E 1 R2 4 2 0x80",
        "00000001 0 LDGSTS.E 1 R2 4 2 0x7f0009000000", "00000001 0 CCTL.E.PF2 1 R2 4 2 0x9000",
        "00000003 1 R1 LD.E 1 R2 4 0 0x7f0001000010 0x7f0009001000"}}));
  CHECK(counter(result, "gpu.sm.bytes") == 8);
  CHECK(counter(result, "driver.pages_h2d") == 2);
  CHECK(figure(result, "skipped_shared") == 3);
  CHECK(figure(result, "skipped_local") == 2);
  CHECK(figure(result, "skipped_constant") == 1);
  CHECK(result["figures"]["unknown_opcodes"] == "'CCTL'");
}

TEST_CASE("a warp's loads fault together unless one needs another") {
  const auto batches = [](const std::string& between, const std::string& source, const Sets& sets) {
    const Warp warp{"00000001 1 R4 LDG.E.64 1 R2 8 0 0x5000", "ffffffff 0 " + between + " 0 0",
                    "00000001 1 R8 LDG.E 1 " + source + " 4 0 0x9000"};
    return counter(replay_kernel(kernel_text({warp}), sets), "driver.batches");
  };
  CHECK(batches("NOP", "R6", {}) == 1);
  CHECK(batches("NOP", "R5", {}) == 2);
  CHECK(batches("BAR.SYNC", "R6", {}) == 2);
  CHECK(batches("NOP", "R6", {"workload.accesses_in_flight=1"}) == 2);
}

TEST_CASE("instructions take their SM's time") {
  const Json result = replay_kernel(kernel_text({Warp(1000, "0000ffff 1 R1 FADD 1 R1 0")}),
                                    {"gpu.clock=1GHz", "gpu.sm.operations_per_cycle=128"});
  CHECK(counter(result, "gpu.sm.busy_ns") == 1000 * 32 / 128);
}

TEST_CASE("a kernel list's copies are host writes and each of its files is an input") {
  const Folder folder;
  const std::string reads_four_pages = kernel_text({{"0000000f 1 R4 LDG.E 1 R2 4 1 0x8000 4096"}});
  folder.write("kernel-1.traceg", reads_four_pages);
  REQUIRE(std::system(("xz " + folder.write("kernel-2.traceg", reads_four_pages)).c_str()) == 0);
  const std::string list =
      folder.write("kernelslist.g", "MemcpyHtoD,0x0000000000008000,12288\r\nkernel-1.traceg\r\n"
                                    "MemcpyHtoD,0x9000,1\r\nkernel-2.traceg.xz\r\n\r\n"
                                    "kernel-2.traceg");
  const Json result = replay("accelsim", list, {"workload.preload=false"});
  CHECK(counter(result, "runtime.launches") == 3);
  CHECK(counter(result, "driver.pages_h2d") == 3 + 1);
  CHECK(counter(result, "driver.pages_d2h") == 1);
  CHECK(result["inputs"].size() == 3);

  const std::string command = "run --set workload.model=accelsim --set workload.trace=" + list;
  REQUIRE(folder.laegis(command + " --json r.json").status == 0);
  CHECK(folder.laegis("run r.json").status == 0);
  const std::string packed = folder.read("kernel-2.traceg.xz");
  folder.write("kernel-2.traceg.xz", packed.substr(0, packed.size() - 20));
  CHECK(folder.laegis("run r.json").status == 2);
  CHECK(contains(folder.laegis(command).err, "the xz data is cut or damaged"));
}

TEST_CASE("a kernel that is cut anywhere is refused or gives its whole blocks") {
  const std::string whole = kernel_text({{load_one}, {"00000001 1 R4 LDG.E 1 R2 4 0 0x777000"}});
  for (const char* place :
       {"B\nthread block = 0,1", "block = 0,1", "7000", "\n#END_TB\n", "TB\n"}) {
    const std::string cut = whole.substr(0, whole.rfind(place));
    check_refusal("accelsim", cut, "the file ends after 1 of the grid's 2 thread blocks");
    const Json result = replay_kernel(cut, {"workload.partial=true"});
    CHECK(figure(result, "touched_pages") == 1);
    CHECK(figure(result, "instructions") == 1);
    CHECK(figure(result, "missing_thread_blocks") == 1);
  }
}

TEST_CASE("a bad Accel-Sim trace is refused with its line and the cause") {
  const std::string good = kernel_text({{load_one}, {load_one}});
  const std::vector<std::array<std::string, 3>> changes{
      {"-grid dim = (1,2,1)", "", "t:8: the kernel's header has no '-grid dim"},
      {"(1,2,1)", "(1,0,1)", "t:2: '(1,0,1)' is not a size"},
      {"(32,1,1)", "(32,32,2)", "t:3: a block has at most 1024 threads"},
      {"version = 3", "version = 7", "t:6: this is tracer version 7"},
      {"version = 3", "version = 5", "t:12: the instruction is cut short: the immediate"},
      {"#BEGIN_TB", "0 0 0 0 0000 ffffffff", "t:8: expected #BEGIN_TB"},
      {"0,1,0", "0,2,0", "t:15: '0,2,0' is not a thread block of the grid (1,2,1)"},
      {"0,1,0", "0,0,0", "t:15: thread block 0,0,0 comes twice"},
      {"warp = 0", "warp = 1", "t:10: warp 1 comes twice, or is not in a block of 32"},
      {"insts = 1", "insts = 2", "t:13: the warp ends after 1 of its 2 instructions"},
      {"insts = 1", "insts = 0", "t:12: expected 'warp = n' or #END_TB"},
      {"4 0 0x5000", "4 3 0x5000", "t:12: the address mode is 3"},
      {"4 0 0x5000", "4 2 0x5000 4", "t:12: '4' is left over"},
      {"00000001", "00000003", "t:12: the instruction is cut short: an address is missing"},
      {load_one, "00000005 0 STG 0 4 1 0x0 4", "t:12: address mode 1 needs active lanes without"},
      {"0x5000", "0x50g0", "t:12: expected an address, and found '0x50g0'"},
      {"0x5000", "0xfffffffffffffffe", "t:12: the access runs past the end"}};
  for (const auto& [from, to, expected] : changes) {
    check_refusal("accelsim", replaced(good, from, to), expected);
  }
  check_refusal("accelsim", "\nMemcpyHtoD,0x1000\n", "t:2: expected MemcpyHtoD,0xADDRESS,BYTES");
  check_refusal("accelsim", "MemcpyHtoD,0x0,999999999999\n", "t:1: the 2 MiB blocks that the");
  check_refusal("accelsim", "MemcpyHtoD,0x0,8\n", "t: the trace has no whole thread block");
  check_refusal("accelsim", "a.traceg\nb.traceg\n", "t:1: there is no file 'a.traceg'");
}

TEST_CASE("the real Accel-Sim samples replay as far as they go") {
  if (!std::filesystem::exists(samples)) {
    return skip("the samples are not in " + samples);
  }
  const auto refusal = [](const std::string& name) {
    return Folder{}
        .laegis("run --set workload.model=accelsim --set workload.trace=" + samples + name)
        .err;
  };
  CHECK(contains(refusal("kernelslist.g"), "kernelslist.g:8: there is no file 'kernel-1.traceg' "
                                           "beside the list (15 of its 16 kernels are missing)"));
  const std::string vector_add = "vectoradd-v5-first8blocks.traceg";
  CHECK(contains(refusal(vector_add), "ends after 8 of the grid's 196 thread blocks"));

  // 2048 threads add floats. The first operand starts on a page, and the second inside one.
  const Json added = replay("accelsim", samples + vector_add, {"workload.partial=true"});
  CHECK(counter(added, "gpu.sm.bytes") == 2048 * 4 * 3);
  CHECK(counter(added, "driver.pages_h2d") == 2 + 3);

  const Json atax = replay("accelsim", samples + "atax-v6.traceg");
  CHECK(figure(atax, "instructions") == 60);
  CHECK(figure(atax, "loads") == 2);
  CHECK(counter(atax, "gpu.sm.bytes") == 256);

  const Json searched = replay("accelsim", samples + "kernelslist.g", {"workload.partial=true"});
  CHECK(counter(searched, "gpu.sm.blocks") == 8);
  CHECK(figure(searched, "copies") == 14);
  CHECK(figure(searched, "touched_pages") == 40);
  CHECK(figure(searched, "loads") + figure(searched, "stores") +
            figure(searched, "skipped_inactive") ==
        648); // the file's lines with LDG or STG
}

TEST_CASE("an Accel-Sim trace runs under every scheme in half the memory, with data or without") {
  const Folder folder;
  std::vector<Warp> blocks;
  for (Count address = 0; address < (8 << 20); address += 1 << 20) {
    blocks.push_back({fmt::format("ffffffff 1 R4 LDG.E 1 R2 4 1 {:#x} 4096", address),
                      fmt::format("ffffffff 1 R5 ATOMG.E.ADD 1 R4 4 1 {:#x} 2048", address)});
  }
  check_under_every_scheme(
      {"workload.model=accelsim", "workload.trace=" + folder.write("k", kernel_text(blocks))});
}

} // namespace
} // namespace laegis::test::access_traces

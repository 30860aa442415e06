#include "models/base/crypto/hash.h"
#include "scenarios/replay/host/host_requests.h"
#include "tests/platform/runs.h"

#include <fmt/format.h>

namespace laegis::test {
namespace {

const std::string examples = LAEGIS_SOURCE "/../shared/data/memory-traces/";
const std::string shipped_trace = LAEGIS_SOURCE "/scenarios/samples/host-trace.stl";

/// A line then takes 80 ns of latency and 1 ns on the channels.
const Sets plain_dram{"scheme=plain", "cpu.memory.bandwidth=64GB/s"};
constexpr Count line_ns = 81;

Json replay_file(const std::string& path, const Sets& sets) {
  return run(Sets{"workload.model=host-trace", "workload.trace=" + path} + sets);
}

Json replay_on_host(const std::string& name, const std::string& text, const Sets& more = {}) {
  const Folder folder;
  const Json result = replay_file(folder.write(name, text), plain_dram + more);
  REQUIRE(result["status"] == "ok");
  return result;
}

Count host_figure(const Json& result, const std::string& name) {
  return result.at("figures").at(name);
}

/// Each request as "L|S address+size @earliest~gap data;", in hexadecimal and nanoseconds.
std::string requests_of(const std::string& path) {
  traces::HostRequests requests{path, Frequency{1'000'000'000}};
  std::string all;
  while (const auto each = requests.next()) {
    all += fmt::format("{}{:x}+{} @{}~{} {};", each->is_store ? 'S' : 'L', each->address.value,
                       each->size.value, whole_ns(each->earliest), whole_ns(each->gap),
                       to_hex(each->data));
  }
  return all;
}

std::string requests_of(const std::string& name, const std::string& text) {
  const Folder folder;
  return requests_of(folder.write(name, text));
}

/// Lines all over 1 MiB, each stored and later loaded.
std::string scattered_lines(Count lines) {
  std::string text;
  for (const char* operation : {"ST", "LD"}) {
    for (Count i = 0; i < lines; ++i) {
      text += fmt::format("{} {}\n", operation, (i * 4160) % (1 << 20));
    }
  }
  return text;
}

TEST_CASE("a host trace reads the same however it was saved") {
  const std::string dramsys = "L1c0+64 @5~0 ;S203+4 @9~0 0c0b0a00;";
  CHECK(requests_of("t.stl", "5: read 0x1ff\n9: (4) write 0x203 0xa0b0c\n") == dramsys);
  CHECK(requests_of("T.STL", "\xEF\xBB\xBF# a: b\r\n\r\n 5 :\tREAD\t0X1FF # c\r\n \t\r\n"
                             "009:( 4 )Write  0x0203 0X000A0B0C") == dramsys);
  CHECK(requests_of("t", "LD 0x40\nST 130\n") == "L40+64 @0~0 ;S80+64 @0~0 ;");
  CHECK(requests_of("t.stl", "\tld\t064 #\r\n\nSt 0X82") == "L40+64 @0~0 ;S80+64 @0~0 ;");
  CHECK(requests_of("t", "3 64\n0\t0x80  256 \r\n") == "L40+64 @0~3 ;L80+64 @0~0 ;S100+64 @0~0 ;");
}

TEST_CASE("a host trace may be in any of Ramulator 1's forms") {
  const std::string addresses = "Lab40+64 @0~0 ;S100+64 @0~0 ;L80+64 @0~0 ;";
  CHECK(requests_of("t", "0xab40 R\n0x100 W\n0x80\n") == addresses);
  CHECK(requests_of("t", "AB40\n100\tw # c\n80 READ") == addresses);
  CHECK(requests_of("t", "3 64\n0 0x80 W\n1 256 r\n") ==
        "L40+64 @0~3 ;S80+64 @0~0 ;L100+64 @0~1 ;");
}

TEST_CASE("a DRAMSys address is always hexadecimal, and its data may exceed the request") {
  CHECK(requests_of("t.stl", "0: read 100\n0: (2) write ab 0x1020304\n") ==
        "L100+64 @0~0 ;Sab+2 @0~0 0403;");
}

TEST_CASE("the host traces of each tool give the accesses of the same program") {
  const auto replayed = [](const std::string& name, const Sets& more = {}) {
    return replay_file(LAEGIS_SOURCE "/tests/cases/traces/host/" + name, more);
  };
  const Json control = replayed("load-store.trace");
  for (const std::string name :
       {"load-store.trace", "load-store.trace.gz", "address-first.trace",
        "address-first-bare.trace", "bubbles-read-write.trace", "bare-hex.stl", "restart.stl"}) {
    CAPTURE(name);
    const Json result = replayed(name);
    CHECK(host_figure(result, "loads") == 3);
    CHECK(host_figure(result, "stores") == 2);
    CHECK(host_figure(result, "touched_pages") == 3);
    CHECK(result["output_sha256"] == control["output_sha256"]);
    CHECK(result["time_ns"] == (name.starts_with("bubbles") ? 496 + 20 : 496));
  }
  CHECK(host_figure(replayed("wide-data.stl"), "store_bytes") == 3 * 8);
  CHECK(contains(requests_of(LAEGIS_SOURCE "/tests/cases/traces/host/wide-data.stl"),
                 "S2a0080+8 @10~0 c3c3c3c3c3c3c3c3;"));
}

TEST_CASE("a host trace's name says whether its cycles are relative, also when compressed") {
  const Folder folder;
  const std::string text = "7: read 0x0\n7: read 0x0\n";
  for (const auto& [name, expected] : {std::pair{"t.stl", "L0+64 @7~0 ;L0+64 @7~0 ;"},
                                       std::pair{"t.RStl", "L0+64 @0~7 ;L0+64 @0~7 ;"}}) {
    REQUIRE(std::system(("xz " + folder.write(name, text)).c_str()) == 0);
    CHECK(requests_of(folder.path(name) + ".xz") == expected);
    REQUIRE(std::system(("gzip " + folder.write(name, text)).c_str()) == 0);
    CHECK(requests_of(folder.path(name) + ".gz") == expected);
    CHECK(requests_of(name, text) == expected);
  }
}

TEST_CASE("a host trace's requests wait for their cycle and for each other") {
  const std::string text = "10: read 0x0\n20: write 0x40\n500: (128) read 0x80\n";
  // The write is due at 20 ns, but the read holds the core until 91 ns.
  const Json absolute = replay_on_host("t.stl", text);
  CHECK(absolute["time_ns"] == 500 + 82);
  CHECK(host_figure(absolute, "idle_ns") == 500 - 2 * line_ns);
  CHECK(host_figure(absolute, "loads") == 2);
  CHECK(host_figure(absolute, "load_bytes") == 192);
  CHECK(host_figure(absolute, "stores") == 1);
  CHECK(host_figure(absolute, "store_bytes") == 64);
  CHECK(absolute["figures"]["ns_per_load"] == Approx(81.5));
  CHECK(absolute["figures"]["format"] == "dramsys");
  CHECK(counter(absolute, "cpu.memory.busy_ns") == 4);

  CHECK(replay_on_host("t.rstl", text)["time_ns"] == 530 + 2 * line_ns + 82);
  CHECK(replay_on_host("t.stl", text, {"workload.clock=200MHz"})["time_ns"] == 2500 + 82);
  CHECK(replay_on_host("t.stl", text, {"workload.clock=10GHz"})["time_ns"] == 1 + 2 * line_ns + 82);
}

TEST_CASE("a host trace that runs backwards keeps the file's order, with a warning") {
  const std::string text = "300: read 0x0\n0: read 0x0\n600: read 0x0\n5: read 0x0\n";
  const Json result = replay_on_host("t.stl", text);
  CHECK(result["time_ns"] == 600 + 2 * line_ns);
  CHECK(host_figure(result, "idle_ns") == 600 - 2 * line_ns);
  CHECK(contains(result.dump(), "run backwards at line 2 (2 times in all)"));

  const Json meant = replay_on_host("t.stl", text, {"workload.unsorted=true"});
  CHECK(meant["time_ns"] == result["time_ns"]);
  CHECK(!contains(meant.dump(), "run backwards"));
}

TEST_CASE("a host trace of Ramulator's takes its accesses and a cycle for each bubble") {
  const Json memory = replay_on_host("t", "LD 0x1000\nST 4096\nLD 0xffff000000000000\n");
  CHECK(memory["time_ns"] == 3 * line_ns);
  CHECK(host_figure(memory, "touched_pages") == 2);
  CHECK(host_figure(memory, "allocations") == 2);
  CHECK(host_figure(memory, "footprint_bytes") == 4 << 20);
  CHECK(counter(memory, "driver.cpu_faults") == 0);

  const Json program = replay_on_host("t", "6 64\n0 128 8192\n10 64\n", {"workload.clock=2GHz"});
  CHECK(program["time_ns"] == 8 + 4 * line_ns);
  CHECK(host_figure(program, "loads") == 3);
  CHECK(host_figure(program, "stores") == 1);
}

TEST_CASE("a host trace's gaps neither drift nor trip the watchdog") {
  std::string thirds;
  for (int i = 0; i < 6000; ++i) {
    thirds += "1 0\n";
  }
  CHECK(host_figure(replay_on_host("t", thirds, {"workload.clock=3GHz"}), "idle_ns") == 2000);
  const Json idle =
      replay_on_host("t.stl", "0: read 0x0\n30000000000: read 0x0\n", {"watchdog=1ms"});
  CHECK(idle["time_ns"] == 30'000'000'000 + line_ns);
}

TEST_CASE("a host trace's data is what memory then holds") {
  // The load straddles two blocks, and both its pages are written whole.
  const Json result =
      replay_on_host("t.stl", "0: (8192) write 0x1ff000 0x0\n"
                              "0: (4) write 0x1ffffe 0x44434241\n0: (3) read 0x1fffff\n");
  std::string loaded_then_final = "BCD" + std::string(8192, '\0');
  loaded_then_final.replace(3 + 4094, 4, "ABCD");
  Sha256 expected;
  expected.update(std::as_bytes(std::span{loaded_then_final}));
  CHECK(result["verified"] == true);
  CHECK(result["output_sha256"] == expected.hex_digest());
}

TEST_CASE("a host trace's stores without data follow the seed") {
  const auto output = [](const std::string& text, const std::string& seed) {
    return replay_on_host("t", text, {"seed=" + seed}).at("output_sha256");
  };
  CHECK(output("ST 0\n", "1") == output("ST 0\n", "1"));
  CHECK(output("ST 0\n", "1") != output("ST 0\n", "2"));
  CHECK(output("ST 0\n", "1") != output("ST 0\nST 0\n", "1"));
}

TEST_CASE("a host trace verifies under every scheme and times the same without data") {
  const Folder folder;
  for (const std::string& path : {shipped_trace, folder.write("t", scattered_lines(300))}) {
    for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
      CAPTURE(path, scheme);
      const Json real = replay_file(path, {"scheme=" + scheme, "data=real"});
      const Json timing = replay_file(path, {"scheme=" + scheme, "data=timing"});
      CHECK(real["status"] == "ok");
      CHECK(real["verified"] == true);
      CHECK(real["inputs"][0]["path"] == path);
      CHECK(counter(real, "driver.cpu_faults") == 0);
      CHECK(timing["verified"].is_null());
      CHECK(timing["time_ns"] == real["time_ns"]);
      CHECK(timing["counters"] == real["counters"]);
      CHECK(timing["figures"] == real["figures"]);
    }
  }
}

TEST_CASE("a host trace notices a flipped load and a dropped store") {
  const Folder folder;
  const auto attacked = [&](const std::string& text, const std::string& injection) {
    return run({"workload.model=host-trace", "workload.trace=" + folder.write("t", text),
                "scheme=cxl-xts", "cpu.cache.model=none", "cpu.memory.ide.mode=off"},
               folder.write("attack.toml", "[[inject]]\n" + injection));
  };
  // `nth` also counts the accesses of the driver, which are far fewer.
  std::string loads;
  std::string stores;
  for (Count line = 0; line < 1000; ++line) {
    loads += "LD 0x5000\n";
    stores += fmt::format("ST {}\n", 0x5000 + 64 * line);
  }
  // The store at the end leaves the final memory right, so only the load can tell.
  const Json flipped =
      attacked(loads + "ST 0x5000\n", "kind = 'flip'\ntarget = 'cxl-read'\nnth = 600\n");
  CHECK(flipped["status"] == "wrong-output");
  CHECK(contains(flipped.dump(), "the load from 0x5000"));
  const Json dropped = attacked(stores, "kind = 'drop'\ntarget = 'cxl-write'\nnth = 600\n");
  CHECK(dropped["status"] == "wrong-output");
  CHECK(contains(dropped.dump(), "at the end, the page at 0x"));
}

TEST_CASE("a bad host trace is refused with its line and the cause") {
  struct Case {
    std::string name;
    std::string text;
    std::string expected;
  };
  std::string too_many_blocks;
  for (Count block = 0; block <= 65536; ++block) {
    too_many_blocks += fmt::format("LD {}\n", block << 21);
  }
  const std::vector<Case> cases{
      {"t", "", "t: the file is empty"},
      {"t", "# nothing\n\n", "t:2: the trace has no request"},
      {"t", "op,address\n", "t:1: 'op,address' is none of DRAMSys's"},
      {"t", "0x40 X\n", "t:1: '0x40 X' is none of"},
      {"t", "0x40 R\n0x80 W 5\n", "t:2: '0x80 W 5' is not Ramulator's `ADDRESS [R|W]`"},
      {"t", "1 64\n0x80 W\n", "t:2: this looks like Ramulator's `ADDRESS [R|W]`, but"},
      {"t", "10000000000000000 R\n", "t:1: the address '10000000000000000' does not fit"},
      {"t", "1 64 W\n1 64\n1 64 128\n", "t:3: the trace has both writebacks and R or W"},
      {"t", "W 0,0,1,2,300,8\n", "t:1: Ramulator's `R|W a,b,...` holds DRAM coordinates and no"},
      {"t", "#\nLD 0\n3 64\n",
       "t:3: this looks like Ramulator's `bubbles load [writeback]` or `bubbles address R|W`, but "
       "the trace began at line 2 as Ramulator's `LD|ST address`"},
      {"t.stl", "0: read 0x0\nST 0\n", "t.stl:2: this looks like Ramulator's `LD|ST"},
      {"t", "3 64\n0: read 0x0\n", "t:2: this looks like DRAMSys's"},
      {"t.stl", "0: read 0x0\n1 read 0x0\n", "t.stl:2: '1 read 0x0' is not DRAMSys's"},
      {"t.txt", "0: read 0x0\n", "t.txt:1: the name of a DRAMSys trace must end in .stl if"},
      {"t.stl", "-1: read 0x0\n", "t.stl:1: the cycle '-1' is not a whole number"},
      {"t.stl", "18446744073709551616: read 0x0\n", "' does not fit in 64 bits"},
      {"t.stl", "1000000000001: read 0x0\n", "t.stl:1: the trace's cycles pass the limit"},
      {"t.rstl", "1: read 0x0\n18446744073709551615: read 0x0\n", "t.rstl:2: the trace's cycles"},
      {"t", "600000000000 0\n600000000000 0\n", "t:2: the trace's cycles pass the limit"},
      {"t.stl", "0: fetch 0x0\n", "t.stl:1: the command 'fetch' is neither read nor write"},
      {"t.stl", "0: read\n", "t.stl:1: the address is missing"},
      {"t.stl", "0: read 10g\n", "t.stl:1: the address '10g' is not hexadecimal"},
      {"t.stl", "0: (64 read 0x0\n", "t.stl:1: the size has no closing parenthesis"},
      {"t.stl", "0: (0) read 0x0\n", "t.stl:1: the size '0' is not from 1B to 64KiB"},
      {"t.stl", "0: (65537) read 0x0\n", "t.stl:1: the size '65537' is not from 1B to 64KiB"},
      {"t.stl", "0: (2) read 0xffffffffffffffff\n", "t.stl:1: the access runs past the end"},
      {"t.stl", "0: write 0x0 0xfg\n", "t.stl:1: the data '0xfg' must be hexadecimal"},
      {"t.stl", "0: write 0x20 0xff\n", "t.stl:1: a write with data inside a 64-byte line needs"},
      {"t", "LD 0x10000000000000000\n", "t:1: the address '0x10000000000000000' does not fit"},
      {"t", "LD 7f00\n", "t:1: the address '7f00' is not a whole number"},
      {"t", "ST 0 8\n", "t:1: '8' follows a whole request"},
      {"t", "1 64\n2", "t:2: the load's address is missing"},
      {"t", "1 64 128 192\n", "t:1: '192' follows a whole request"},
      {"t", too_many_blocks, "t:65537: the 2 MiB blocks that the trace touches pass the limit"}};
  const std::string command = "run --json out.json --set workload.model=host-trace";
  for (const Case& each : cases) {
    const Folder folder;
    folder.write(each.name, each.text);
    const Folder::Exit exit = folder.laegis(command + " --set workload.trace=" + each.name);
    CAPTURE(each.expected, exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, each.expected));
    CHECK(folder.files().size() == 1);
  }
  CHECK(contains(Folder{}.laegis(command).err, "host-trace needs the name of"));
  CHECK(contains(Folder{}.laegis(command + " --set workload.trace=t").err, "t: cannot read"));
}

TEST_CASE("a host trace from DRAMSys's or Ramulator's examples replays") {
  if (!std::filesystem::exists(examples)) {
    return skip("the examples are not in " + examples);
  }
  struct Example {
    std::string name;
    Count loads;
    Count stores;
    Count idle_ns;
  };
  // DRAMSys's example starts again at cycle 0 three times. The counts are awk's.
  for (const Example& each :
       {Example{"example.stl", 768, 1108, 0}, Example{"example_inst.trace", 8, 2, 22},
        Example{"example_loadstore.trace", 147, 53, 0}, Example{"dram.trace", 3, 2, 0}}) {
    CAPTURE(each.name);
    const Json plain = replay_file(examples + each.name, plain_dram);
    CHECK(host_figure(plain, "loads") == each.loads);
    CHECK(host_figure(plain, "stores") == each.stores);
    CHECK(plain["time_ns"] == (each.loads + each.stores) * line_ns + each.idle_ns);
    CHECK(replay_file(examples + each.name, {"scheme=cxl-xts"})["verified"] == true);
  }
  const Json narrow = replay_file(examples + "pct.stl", plain_dram);
  CHECK(host_figure(narrow, "stores") == 100);
  CHECK(host_figure(narrow, "store_bytes") == 100 * 16);
}

} // namespace
} // namespace laegis::test

#include "tests/scenarios/replay/access_traces.h"

#include <fmt/format.h>

namespace laegis::test::access_traces {
namespace {

const std::string shipped_page_trace = LAEGIS_SOURCE "/scenarios/samples/page-trace.csv";

Json replay_rows(const std::string& text, const Sets& more = {}) {
  const Folder folder;
  return replay("page-trace", folder.write("t.csv", text), more);
}

TEST_CASE("two columns are a page trace") {
  const Json result = replay_rows("address,op,note\n0x1234,R,\n8192.0,read,\n0x1fff,r,\n"
                                  "0xffff000000000000,W,\n");
  CHECK(counter(result, "driver.pages_h2d") == 2);
  CHECK(counter(result, "gpu.sm.bytes") == 4 * 4096);
  CHECK(counter(result, "gpu.sm.blocks") == 4);
  CHECK(counter(result, "runtime.launches") == 1);
  CHECK(figure(result, "footprint_bytes") == 4 << 20);
  CHECK(result["figures"]["ignored_columns"] == "note");
}

TEST_CASE("a block's rows follow one another and other rows run side by side") {
  const std::string rows = "op,address,size (KiB),block\nread,0x0,0.5,7\nread,0x1000,4,7\n"
                           "read,0x1ff000,128,7\n";
  const Json serial = replay_rows(rows);
  CHECK(counter(serial, "driver.batches") == 4);
  CHECK(counter(serial, "driver.pages_h2d") == 34);
  CHECK(figure(serial, "allocations") == 1);
  const Json parallel = replay_rows(replaced(rows, "block", "unused"));
  CHECK(counter(parallel, "gpu.sm.blocks") == 4);
  CHECK(counter(parallel, "driver.batches") == 1);
  CHECK(counter(parallel, "gpu.sm.bytes") == 512 + 4096 + 131072);
}

TEST_CASE("a page trace's compute times add up on the CPU and overlap on the GPU") {
  const auto time_with = [](const std::string& gpu, const std::string& cpu) {
    return replay_rows(fmt::format("processor,op,address,compute (ms)\ngpu,compute,,{0}\n"
                                   "gpu,compute,,{0}\ncpu,compute,,{1}\ngpu,compute,,0\n"
                                   "cpu,compute,,7\n",
                                   gpu, cpu));
  };
  const Json longer = time_with("3", "1500us");
  CHECK(longer["time_ns"].get<double>() - time_with("1", "1")["time_ns"].get<double>() ==
        Approx(2'500'000).margin(2));
  CHECK(figure(longer, "cpu_after_last_kernel_ns") == 7'000'000);
}

TEST_CASE("the shipped page trace moves the pages that it names") {
  const Json result = replay("page-trace", shipped_page_trace);
  CHECK(counter(result, "runtime.launches") == 3);
  CHECK(counter(result, "driver.pages_h2d") == 512 + 512 + 1 + 16);
  CHECK(counter(result, "driver.pages_d2h") == 1 + 16);
  CHECK(counter(result, "gpu.sm.bytes") == (12 << 20) + 16);
  CHECK(result["inputs"][0]["path"] == shipped_page_trace);
}

TEST_CASE("a bad page trace is refused with its line and the cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"op,address\nload,0\n", "t:2: column 'op': 'load' is not read, write, atomic or compute"},
      {"op,address\nr,7f00\n", "t:2: column 'address': '7f00' is not a whole number"},
      {"op,address\nr,1.4E+14\n", "t:2: column 'address': '1.4E+14' is not a whole number"},
      {"op,address (pages)\nr,1\n", "t:1: column 'address (pages)': addresses count bytes"},
      {"op,address,size_bytes\nr,0,8\n", "t:1: the column 'size_bytes' is unknown; did you mean"},
      {"op,address,size\nr,0,0\n", "t:2: column 'size': '0' is not from 1B to 128GiB"},
      {"op,address,size\nr,0,4us\n", "t:2: column 'size': '4us' has the wrong unit"},
      {"op,address,size\nr,0xffffffffffffffff,2\n", "t:2: the access runs past the end"},
      {"op,address,size,processor\nw,0,128GiB,cpu\nr,0xf000000000,1,\n", "t:3: the 2 MiB blocks"},
      {"op,address,compute\nr,0,11s\n", "t:2: column 'compute': '11s' is past the limit of 10s"},
      {"op,address\ncompute,\n", "t:2: column 'op': a compute row needs a time"},
      {"op,address,processor\nr,0,npu\n", "t:2: column 'processor': 'npu' is neither"},
      {"op,address,processor\nr,0,cpu\n", "t:2: the trace ends without a row for the GPU"},
      {"op,address,block\nr,0,0\nr,0,1\nr,0,0\n", "t:4: block 0 is out of order"},
      {"op,address,threads\nr,0,2048\n", "t:2: column 'threads': a block has 1 to 1024"},
      {"op,address,threads\nr,0,32\nr,0,64\n", "t:3: the kernel began with blocks of 32"}};
  for (const auto& [text, expected] : cases) {
    check_refusal("page-trace", text, expected);
  }
}

TEST_CASE("a page trace runs under every scheme in half the memory, with data or without") {
  check_under_every_scheme({"workload.model=page-trace", "workload.trace=" + shipped_page_trace});
}

} // namespace
} // namespace laegis::test::access_traces

#include "firmware/runtime/workload.h"
#include "scenarios/workloads/common/timed_kernel.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

using enum MemoryKind;
using workloads::timed_kernel;
using Script = std::function<void(Runtime&)>;

Script script; // a run's process is a copy of this one

class Scripted : public Workload {
public:
  explicit Scripted(const Config& /*config*/) {}
  void run(Runtime& runtime, Verifier& /*verifier*/) override { script(runtime); }
};

const Registered streams_test_registered =
    workload_seam.add<Scripted>(workload_seam.model("test-stream-script"), "A test's own calls.");

/// On isca26, whose calls cost nothing that a test does not set.
Json play(const Sets& sets, Script calls) {
  script = std::move(calls);
  Json result = run(Sets{"workload.model=test-stream-script", "data=timing"} + sets);
  script = {};
  return result;
}

Array<char> array(Runtime& runtime, MemoryKind memory_kind, Bytes size = 4_KiB) {
  return runtime.allocate<char>(memory_kind, size.value);
}

/// Reports how long the application spends in `calls`.
void clock(Runtime& runtime, const std::string& name, const std::function<void()>& calls) {
  const Time start = runtime.now();
  calls();
  runtime.report({name, whole_ns(runtime.now() - start)});
}

double us(const Json& nanoseconds) { return nanoseconds.get<double>() / 1000; }
double us(const Json& result, const std::string& figure) {
  return us(result.at("figures").at(figure));
}
/// A push takes a few microseconds to reach the GPU, and its completion to come back.
Approx about(double microseconds, double margin = 25) {
  return Approx(microseconds).margin(margin);
}

// PCIe 5 x16 with 24 bytes of overhead on 256, and the cipher in user space.
double link_us(Bytes size) { return static_cast<double>(size.value) * 280 / 256 / 63'015; }
double cipher_us(Bytes size) { return static_cast<double>(size.value) / 3360; }

BlockTask read_first(Block& block, Array<char> from) {
  std::array<char, 1> first{};
  block.load(from.slice(0, 1), first);
  co_await Block::wait();
}
Kernel reader_of(Array<char> from) {
  return {"reader", 1, 1, [=](Block& block) { return read_first(block, from); }};
}

TEST_CASE("A large copy goes at the link's rate without CC and at the cipher's with it") {
  for (const std::string direction : {"h2d", "d2h"}) {
    const auto time = [&](const std::string& scheme) {
      return us(run({"workload.model=memcpy", "workload.size=32MiB", "data=timing",
                     "workload.direction=" + direction, "scheme=" + scheme})["time_ns"]);
    };
    CAPTURE(direction);
    CHECK(time("plain") == Approx(link_us(32_MiB)).epsilon(0.05));
    CHECK(time("baseline") == Approx(cipher_us(32_MiB) + 256 * 2.4).epsilon(0.05)); // doorbells
  }
}

TEST_CASE("An asynchronous copy waits for its stream only where the CPU must finish it") {
  const auto [scheme, host, upload_waits, download_waits] =
      GENERATE(table<std::string, MemoryKind, bool, bool>({{"plain", pinned, false, false},
                                                           {"plain", pageable, false, true},
                                                           {"baseline", pinned, false, true},
                                                           {"baseline", pageable, false, true},
                                                           {"laegis-ifn", pinned, true, true}}));
  const Json result = play({"scheme=" + scheme}, [host = host](Runtime& runtime) {
    const auto here = array(runtime, host);
    const auto there = array(runtime, device);
    const auto behind_kernel = [&](const std::string& name, const std::function<void()>& call) {
      runtime.launch(timed_kernel("long", 1ms));
      clock(runtime, name, call);
      runtime.synchronize();
    };
    behind_kernel("upload", [&] { runtime.copy_async(there, here); });
    behind_kernel("download", [&] { runtime.copy_async(here, there); });
    behind_kernel("blocking", [&] { runtime.copy(there, here); });
    behind_kernel("elsewhere", [&] { runtime.copy(here, there, runtime.create_stream()); });
  });
  CAPTURE(scheme, host);
  CHECK(us(result, "upload") == about(upload_waits ? 1000 : 0));
  CHECK(us(result, "download") == about(download_waits ? 1000 : 0));
  CHECK(us(result, "blocking") == about(1000));
  CHECK(us(result, "elsewhere") == about(0));
}

TEST_CASE("A copy overlaps a kernel of another stream and follows one of its own") {
  const bool apart = GENERATE(true, false);
  const Json result = play({"scheme=plain"}, [&](Runtime& runtime) {
    const auto here = array(runtime, pinned, 32_MiB);
    const auto there = array(runtime, device, 32_MiB);
    runtime.launch(timed_kernel("long", 1ms));
    runtime.copy_async(there, here, apart ? runtime.create_stream() : Stream{});
  });
  CAPTURE(apart, result["four_parts"]);
  CHECK(us(result["time_ns"]) == about(1000 + (apart ? 0 : link_us(32_MiB)), 40));
  CHECK(us(result["four_parts"]["copies_ns"]) == about(link_us(32_MiB)));
  CHECK(result["four_parts"]["alpha"].get<double>() == Approx(apart ? 1 : 0).margin(0.02));
}

TEST_CASE("An event stands for the work before it and none after") {
  const Json result = play({"scheme=baseline"}, [](Runtime& runtime) {
    const Stream first = runtime.create_stream();
    const Stream second = runtime.create_stream();
    runtime.launch(timed_kernel("before", 1ms), first);
    const Event event = runtime.record(first);
    runtime.launch(timed_kernel("after", 4ms), first);
    runtime.stream_wait_event(second, event);
    runtime.launch(timed_kernel("follower", 2ms), second);
    clock(runtime, "event", [&] { runtime.synchronize(event); });
    clock(runtime, "second", [&] { runtime.synchronize(second); });
    clock(runtime, "first", [&] { runtime.synchronize(first); });
    runtime.work(10ms); // the measured region has ended, although no call waited for all streams
  });
  CHECK(us(result, "event") == about(1000));
  CHECK(us(result, "second") == about(2000));
  CHECK(us(result, "first") == about(2000));
  CHECK(us(result["time_ns"]) == about(5000, 50));
}

TEST_CASE("Waiting for the default stream waits for a prefetch") {
  const Json result = play({"scheme=plain", "driver.page_preparation=0ns"}, [](Runtime& runtime) {
    const auto pages = array(runtime, managed, 16_MiB);
    runtime.fill(pages, [](Count) { return 'x'; });
    runtime.synchronize(Stream{});
    runtime.prefetch_async(pages, Processor::gpu);
    runtime.synchronize(Stream{});
    runtime.work(10ms);
  });
  CHECK(us(result["time_ns"]) == about(link_us(16_MiB)));
}

TEST_CASE("A launch pays for its module once and in a TD for hypercalls and shared pages") {
  const auto launches = [](const std::string& scheme) {
    return play({"scheme=" + scheme, "runtime.launch_time=5us", "runtime.first_launch=100us",
                 "runtime.module_buffer=16KiB", "cpu.hypercall=20us", "cpu.conversion_call=30us",
                 "cpu.conversion_page=7us"},
                [](Runtime& runtime) {
                  for (const auto& [name, kernel] :
                       {std::pair{"first", "a"}, {"again", "a"}, {"other", "b"}}) {
                    const Kernel empty = timed_kernel(kernel, {});
                    clock(runtime, name, [&] { runtime.launch(empty); });
                  }
                });
  };
  const Json off = launches("plain");
  const Json on = launches("baseline");
  CHECK(us(off, "again") == about(5, 1));
  CHECK(us(off, "first") == about(5 + 100, 1));
  CHECK(us(on, "again") == about(5 + 20, 1));
  CHECK(us(on, "first") == about(5 + 20 + 100 + 30 + 4 * 7, 1));
  CHECK(us(on, "other") == about(us(on, "first"), 1));
}

TEST_CASE("A launch blocks once its stream's queue is full") {
  const Count depth = GENERATE(32U, 128U);
  const Json result = play({"driver.launch_queue=" + std::to_string(depth)}, [&](Runtime& runtime) {
    const Stream stream = runtime.create_stream();
    runtime.launch(timed_kernel("long", 10ms), stream);
    clock(runtime, "fit", [&] {
      for (Count i = 1; i < depth; ++i) {
        runtime.launch(timed_kernel("short", {}), stream);
      }
    });
    clock(runtime, "blocked", [&] { runtime.launch(timed_kernel("short", {}), stream); });
  });
  CHECK(us(result, "fit") < 1000);
  CHECK(us(result, "fit") + us(result, "blocked") == about(10'000));
}

TEST_CASE("Helpers seal a host buffer while a kernel runs and a write undoes that") {
  const Json result = play({"scheme=laegis-ifn"}, [](Runtime& runtime) {
    const auto here = array(runtime, pinned, 2_MiB);
    const auto there = array(runtime, device, 2_MiB);
    for (const std::string name : {"sealed", "written"}) {
      runtime.launch(timed_kernel("long", 2ms));
      runtime.synchronize();
      if (name == "written") {
        runtime.fill(here, [](Count) { return 'x'; });
      }
      clock(runtime, name, [&] { runtime.copy(there, here); });
    }
  });
  CHECK(us(result, "sealed") < cipher_us(2_MiB) / 4);
  CHECK(us(result, "written") > cipher_us(2_MiB));
}

TEST_CASE("A download into part of a page discards what was sealed ahead from that page") {
  const Json result = play({"scheme=laegis-ifn", "data=real"}, [](Runtime& runtime) {
    const auto here = array(runtime, pinned, 8_KiB);
    const auto there = array(runtime, device, 8_KiB);
    runtime.fill(here, [](Count) { return 'x'; });
    runtime.launch(timed_kernel("long", 1ms));
    runtime.copy(here.part(100, 10), there.part(0, 10)); // ten zeros
    runtime.copy(there, here);
    runtime.copy(here, there);
    std::vector<char> found(here.size);
    runtime.read(here, 0, found);
    runtime.report({"zeros", static_cast<Count>(std::ranges::count(found, 0))});
  });
  CHECK(result["figures"]["zeros"] == 10);
  CHECK(counter(result, "driver.preencrypted") >= 2);
}

TEST_CASE("Device memory is outside the limit on managed pages and evicts them from a full HBM") {
  const auto evictions = [](const std::string& limit) {
    const Json result = play({limit}, [](Runtime& runtime) {
      runtime.prefetch_async(array(runtime, managed, 16_MiB), Processor::gpu);
      runtime.launch(reader_of(array(runtime, device, 40_MiB)));
    });
    CHECK(result["status"] == "ok");
    return counter(result, "driver.evictions");
  };
  CHECK(evictions("driver.memory_limit=16MiB") == 0);
  // The IV Bank and the tables take 14 MiB, which leaves 10 of the 16.
  CHECK(evictions("hbm.capacity=64MiB") == 3);
}

TEST_CASE("Memory that the application has freed may become a bounce buffer") {
  const Json result = play({"scheme=baseline", "data=real"}, [](Runtime& runtime) {
    const auto old = array(runtime, managed, 32_MiB);
    runtime.fill(old, [](Count) { return 'x'; });
    runtime.free(old);
    const auto here = array(runtime, pinned, 100_B);
    runtime.copy(array(runtime, device, 100_B), here);
  });
  CHECK(result["message"] == "");
}

TEST_CASE("The watchdog lets one copy take any number of pushes") {
  const std::string scheme = GENERATE("plain", "baseline", "laegis-ifn");
  CHECK(run({"workload.model=memcpy", "workload.size=48MiB", "workload.memory=pageable",
             "runtime.copy.chunk=4KiB", "data=timing", "scheme=" + scheme})["message"] == "");
}

TEST_CASE("A flipped bit in a copy is an integrity failure under CC and wrong output without") {
  const std::string scheme = GENERATE("plain", "baseline", "laegis-ifn");
  const auto target = GENERATE(Injection::Target::h2d, Injection::Target::d2h);
  const auto [size, nth] = GENERATE(table<std::string, Count>({{"1B", 1}, {"300KiB", 40}}));
  Setup setup = Scenario{"", {"workload.model=memcpy", "workload.size=" + size, "scheme=" + scheme}}
                    .resolve();
  setup.injections.push_back({Injection::Kind::flip, target, nth, "a test"});
  CAPTURE(scheme, target, size);
  CHECK(run_in_child_process(setup)["status"] ==
        (scheme == "plain" ? "wrong-output" : "integrity-failure"));
}

TEST_CASE("Misuse of the explicit path ends with a message that names it") {
  const auto copy = [](MemoryKind to, MemoryKind from, Count first = 0,
                       Count size = 4096) -> Script {
    return [=](Runtime& runtime) {
      const auto source = array(runtime, from);
      runtime.copy(array(runtime, to).part(first, size), source);
    };
  };
  const std::vector<std::pair<std::string, Script>> mistakes{
      {"the application touched device memory",
       [](Runtime& runtime) { runtime.fill(array(runtime, device), [](Count) { return 'x'; }); }},
      {"or is pinned or pageable",
       [](Runtime& runtime) { runtime.launch(reader_of(array(runtime, pinned))); }},
      {"a hint covers memory that is not managed",
       [](Runtime& runtime) { runtime.prefetch_async(array(runtime, pinned), Processor::gpu); }},
      {"goes between device memory and pinned or pageable", copy(device, device)},
      {"goes between device memory and pinned or pageable", copy(device, managed)},
      {"goes between device memory and pinned or pageable", copy(managed, device)},
      {"goes between device memory and pinned or pageable", copy(pinned, pageable)},
      {"not in one allocation", copy(device, pinned, 1)},
      {"differ in size", copy(device, pinned, 0, 4095)}};
  for (const auto& [cause, mistake] : mistakes) {
    const Json result = play({}, mistake);
    CAPTURE(cause, result["message"]);
    CHECK(result["status"] == "device-error");
    CHECK(contains(result["message"].get<std::string>(), cause));
  }

  for (const auto& [setting, cause] :
       {std::pair{"hbm.capacity=32MiB", "hbm.capacity: is too small for the workload's 16MiB"},
        {"runtime.copy.chunk=12KiB", "runtime.copy.chunk: must be a power of two"},
        {"driver.launch_queue=48", "driver.launch_queue: must be a power of two"},
        {"driver.model=test-small", "managed memory and one stream only"}}) {
    const Sets sets{"workload.model=memcpy", "scheme=baseline", "data=timing", setting};
    const std::string message = message_of<InputError>([&] { run(sets); });
    CAPTURE(message);
    CHECK(contains(message, cause));
  }
}

TEST_CASE("The log and the waveform and the dump and the trace show the channels of copies") {
  const Folder folder;
  const Folder::Exit exit =
      folder.laegis("run --set workload.model=odd-copies --set scheme=baseline --log gpu=debug "
                    "--vcd run.vcd --dump dump.json --trace trace.json");
  REQUIRE(exit.status == 0);
  for (const char* line : {"channel3 DECRYPT", "channel4 ENCRYPT", "channel6 ACQUIRE channel=5"}) {
    CHECK(contains(exit.err, line));
  }
  for (const char* engine : {"copy_engine_h2d", "copy_engine_d2h"}) {
    CHECK(contains(folder.read("run.vcd"), engine));
    CHECK(contains(folder.read("trace.json"), engine));
  }
  CHECK(contains(folder.read("run.vcd"), "channel6"));
  const Json channels = Json::parse(folder.read("dump.json"))["channels"];
  REQUIRE(channels.size() == 2 + 1 + 2 + 8);
  CHECK(channels[5]["get"] == 12); // an event for each leg of two rounds
}

// In the rest, a launch call takes 100 us.
const Sets slow_launches{"scheme=plain", "runtime.launch_time=100us"};

void check_parts(const Json& result, const std::map<std::string, double>& expected) {
  for (const auto& [name, value] : expected) {
    const Json& found = result.at("four_parts").at(name);
    CAPTURE(name, result.at("four_parts"));
    if (name.ends_with("_ns")) {
      CHECK(us(found) == about(value, 30));
    } else {
      CHECK(found.get<double>() == Approx(value).epsilon(0.03).margin(0.01));
    }
  }
}

TEST_CASE("Long kernels hide launches and time between launches is queuing") {
  // Calls at 0-100, 300-400 and 600-700; kernels from 100 to 3100.
  const Json result = play(slow_launches, [](Runtime& runtime) {
    for (int i = 0; i < 3; ++i) {
      runtime.launch(timed_kernel("long", 1ms));
      runtime.work(200us);
    }
  });
  check_parts(result, {{"copies_ns", 0},
                       {"klo_ns", 300},
                       {"lqt_ns", 400},
                       {"launch_ns", 700},
                       {"ket_ns", 3000},
                       {"execution_ns", 3000},
                       {"beta", 600.0 / 3000},
                       {"klr", 3000.0 / 700},
                       {"other_ns", 0}});
  CHECK(us(result["four_parts"]["kqt_ns"]) == about(0 + 700 + 1400, 50));
}

TEST_CASE("A program that waits after each step overlaps nothing") {
  const Json result = play(slow_launches, [](Runtime& runtime) {
    const auto here = array(runtime, pinned, 32_MiB);
    const auto there = array(runtime, device, 32_MiB);
    runtime.measure(false);
    runtime.launch(timed_kernel("warm-up", 1ms));
    runtime.measure(true);
    runtime.copy(there, here);
    runtime.launch(timed_kernel("one", 1ms));
    runtime.synchronize();
    runtime.work(500us);
    runtime.launch(timed_kernel("two", 1ms));
    runtime.copy(here, there); // its wait for the kernel is not copying
  });
  check_parts(result, {{"copies_ns", 2 * link_us(32_MiB)},
                       {"alpha", 0},
                       {"launch_ns", 200},
                       {"lqt_ns", 0},
                       {"execution_ns", 2000},
                       {"beta", 0},
                       {"klr", 10},
                       {"other_ns", 500}});
}

TEST_CASE("Faults are execution and a failed run has its parts up to the failure") {
  const Json paged = run({"workload.model=triad", "workload.footprint=3MiB", "data=timing"});
  check_parts(paged, {{"copies_ns", 0}, {"execution_ns", us(paged["time_ns"])}, {"other_ns", 0}});

  const Json failed = play(slow_launches, [](Runtime& runtime) {
    const auto there = array(runtime, device);
    runtime.launch(timed_kernel("long", 10ms));
    runtime.work(2500us);
    runtime.fill(there, [](Count) { return 'x'; });
  });
  REQUIRE(failed["status"] == "device-error");
  check_parts(failed, {{"launch_ns", 100}, {"execution_ns", 2500}, {"other_ns", 0}});
}

} // namespace
} // namespace laegis::test

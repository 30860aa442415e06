#include "models/gpu/command/extension.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

const Sets scrubbing{"scheme=baseline", "driver.transfer.model=scrubbing", "workload.model=triad",
                     "workload.footprint=6MiB", "driver.memory_limit=4MiB"};

std::string options_of(const Sets& sets) {
  std::string options;
  for (const std::string& set : sets) {
    options += " --set " + set;
  }
  return options;
}

TEST_CASE("An extension's command and register and interrupt appear wherever ours would") {
  const Folder folder;
  const std::string options =
      load_test_plugin("scrub") + options_of(scrubbing + Sets{"gpu.extension.model=scrubber"});
  const Folder::Exit exit =
      folder.laegis("run --json - --log debug --trace trace.json --vcd wave.vcd" + options);
  const Json result = Json::parse(exit.out);
  CHECK(result.at("verified") == true);
  CHECK(counter(result, "gpu.scrubs") == counter(result, "driver.evictions"));
  CHECK(counter(result, "gpu.scrubs") > 0);
  for (const char* line :
       {" SCRUB gpu=0x", "read SCRUB_BUSY@0x8000 = 0x", "vector 128 (scrub_done)"}) {
    CAPTURE(line);
    CHECK(contains(exit.err, line));
  }
  const Json trace = Json::parse(folder.read("trace.json"));
  const std::string described = folder.laegis("describe" + options).out;
  for (const std::string name : {"SCRUB", "SCRUB_BUSY", "scrub_done"}) {
    CAPTURE(name);
    CHECK(std::ranges::any_of(trace.at("traceEvents"),
                              [&](const Json& event) { return event.at("name") == name; }));
    CHECK(contains(described, " " + name + " "));
  }
  CHECK(contains(folder.read("wave.vcd"), " SCRUB "));
  CHECK(contains(folder.read("wave.vcd"), " scrub_done "));
}

class Deaf : public GpuExtension {
public:
  Deaf(const sc_core::sc_module_name& name, Context& context) : GpuExtension(name, context) {
    add_register({"IDLE", reg::extension_base, Register::Access::read, ""}, [] { return 0U; });
  }
};

TEST_CASE("A driver that uses what the GPU lacks is told so") {
  load_test_plugin("scrub");
  gpu_extension_seam.add<Deaf>(gpu_extension_seam.model("deaf"), "It has no command.");
  CHECK(contains(run(scrubbing).at("message").get<std::string>(),
                 "at 0x8000: there is no 64-bit register"));
  CHECK(contains(run(scrubbing + Sets{"gpu.extension.model=deaf"}).at("message").get<std::string>(),
                 "gpu.extension.model is 'deaf', which has no command 1 with 1 fields"));
}

/// Does the scrubber's work on host memory that nobody has.
struct Stray {
  Stray(GpuExtension& extension, Context& /*context*/) {
    extension.orders.intercept([&extension](CustomRequest& request, Time at, const auto& next) {
      return next(request, extension.host.write(0x1'0000'0000, bytes_of(at), at));
    });
  }
};

TEST_CASE("An extension's DMA is checked as a copy engine's is") {
  load_test_plugin("scrub");
  gpu_extension_seam.wrap<Stray>(gpu_extension_seam.model("stray", "scrubber"), "It strays.");
  const Json result = run(scrubbing + Sets{"gpu.extension.model=stray", "cpu.trust_domain=false",
                                           "promises.confidentiality=false"});
  CHECK(contains(result.at("message").get<std::string>(), "never allocated, by DMA"));
}

struct Unnamed {
  Count first;
  Count second;
  static constexpr std::uint32_t opcode = 7;
  static constexpr cmd::Info info{"PAIR", "first", ""};
};

TEST_CASE("An extension that would clash is refused by name") {
  Context context{Config{}};
  GpuExtension extension{"extension", context};
  const auto read = [] { return 0U; };
  const auto is_refused = [](std::string_view cause, const std::function<void()>& add) {
    try {
      add();
    } catch (const InputError& error) {
      return contains(error.what(), cause);
    }
    return false;
  };
  extension.add_register({"ONE", reg::extension_base, Register::Access::read, ""}, read);
  CHECK(is_refused("its register TWO has the number of ONE", [&] {
    extension.add_register({"TWO", reg::extension_base, Register::Access::read, ""}, read);
  }));
  CHECK(is_refused("its register LOW needs an offset", [&] {
    extension.add_register({"LOW", 0x10, Register::Access::read, ""}, read);
  }));
  CHECK(is_refused("needs a vector from 128", [&] { extension.add_interrupt({"low", 3, ""}); }));
  CHECK(is_refused("its command PAIR has 2 fields, and its info names 1", [&] {
    extension.add_command<Unnamed>([](const Unnamed& /*command*/, Time at) { return at; });
  }));
}

} // namespace
} // namespace laegis::test

#include "firmware/runtime/workload.h"
#include "platform/inject/injector.h"
#include "platform/io/child_process.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "tests/platform/numbered_pages.h"
#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

using Attack = Injection::Kind;
using Stream = Injection::Target;

const Sets pages{"workload.model=test-numbered-pages"};

Setup attacked(const Sets& sets, Attack kind, Stream target, Count nth) {
  Setup setup = Scenario{"", sets}.resolve();
  setup.injections.push_back({kind, target, nth, "a test"});
  return setup;
}

std::string outcome_of(const Json& result) { return result.at("injections").at(0).at("outcome"); }

/// Counts the pages of plaintext that are written to host memory.
class PlaintextTap : public Component {
public:
  PlaintextTap(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), in("in", [this](const Transaction& transaction, Time at) {
          pages += transaction.is_write() && transaction.attributes.secret ? 1U : 0U;
          return out.forward(transaction, at);
        }) {}

  Target in;
  Initiator out{"out"};
  Count pages = 0;
};

PageBuffer page_of(Memory& memory, GpuAddr address) {
  PageBuffer page{};
  Payload payload;
  payload.set_read();
  payload.set_address(address.value);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(page.data()));
  payload.set_data_length(page.size());
  payload.set_streaming_width(page.size());
  if (memory.port().get_base_interface().transport_dbg(payload) != page.size()) {
    throw std::runtime_error("HBM refused a debug read");
  }
  return page;
}

/// Runs the numbered pages, and then looks at what reached the two memories and the front end.
Json look_inside_here(const Setup& setup) {
  Context context{setup.config};
  Injector injector{"attacker", context, setup.injections};
  PlaintextTap tap{"tap", context};
  tap.out.bind(injector.interposer().in);
  System system{context, Interposer{tap.in, injector.interposer().out}};

  std::vector<cmd::Copy> copies;
  std::map<unsigned, std::vector<std::byte>> commands;
  context.probes.command.listen([&](const CommandEvent& event) {
    cmd::encode(event.command, commands[event.channel]);
    if (const auto* sealed = std::get_if<cmd::Decrypt>(&event.command)) {
      copies.push_back(*sealed);
    } else if (const auto* clear = std::get_if<cmd::CopyToGpu>(&event.command)) {
      copies.push_back(*clear);
    }
  });
  const Outcome outcome =
      simulate(context, system, *workload_seam.make(context.config, context.config));

  Count intact = 0;
  Count altered = 0;
  for (const cmd::Copy& copy : copies) {
    for (Count page = 0; page < copy.messages(); ++page) {
      const PageBuffer found = page_of(system.hbm(), copy.gpu.page(page));
      if (found == numbered_page(copy.address.page(page))) {
        ++intact;
      } else if (found != zero_page) {
        ++altered;
      }
    }
  }
  return {{"status", name_of(outcome.failure ? outcome.failure->status : Status::ok)},
          {"intact_in_hbm", intact},
          {"altered_in_hbm", altered},
          {"written_to_host", tap.pages},
          {"commands_of_channel_0", to_hex(commands[0])}};
}

Json look_inside(const Setup& setup) {
  return Json::parse(in_child_process([&] { return look_inside_here(setup).dump(); }));
}

} // namespace

TEST_CASE("Every attack on every kind of message is detected") {
  const std::string scheme = GENERATE("scheme=baseline", "scheme=laegis-ifn");
  const Attack kind = GENERATE(Attack::flip, Attack::replay, Attack::swap, Attack::drop);
  const Stream target = GENERATE(Stream::h2d, Stream::d2h, Stream::command, Stream::fault);
  const Count nth = GENERATE(2U, 7U, 16U, 33U);
  const Json result =
      run_in_child_process(attacked(pages + Sets{scheme, "workload.rounds=6"}, kind, target, nth));
  CAPTURE(scheme, name_of(kind), name_of(target), nth, result.at("message"), outcome_of(result));

  CHECK(result.at("injections").at(0).at("fired") == true);
  CHECK(result.at("verified").is_null());
  if (kind == Attack::drop && target == Stream::command) {
    CHECK(result.at("status") == "stalled");
    CHECK(contains(result.at("message").get<std::string>(), "a push that was dropped"));
    return;
  }
  REQUIRE(result.at("status") == "integrity-failure");
  CHECK(result.at("audit").at("rejected") == 1);
  const Json& failure = result.at("failure");
  const std::map<Stream, std::string> receivers{{Stream::h2d, "gpu.copy_engine0"},
                                                {Stream::d2h, "cpu.cipher"},
                                                {Stream::command, "gpu.front_end"},
                                                {Stream::fault, "cpu.cipher"}};
  CHECK(failure.at("component") == receivers.at(target));
  CHECK(failure.at("address").is_string() == (target == Stream::h2d || target == Stream::d2h));
  CHECK(failure.at("sender").is_object());
  CHECK(failure.at("receiver").is_object());
}

TEST_CASE("A flip is detected in a push that holds no command") {
  // The first push maps the array. The second is the barrier of a prefetch with nothing to move.
  const Sets sets = pages + Sets{"workload.idle_prefetch=true"};
  const Json result = run_in_child_process(attacked(sets, Attack::flip, Stream::command, 2));
  REQUIRE(result.at("status") == "integrity-failure");
  CHECK(result.at("failure").at("channel") == 2);
}

TEST_CASE("The pages before an altered one arrive and it does not") {
  const std::string scheme = GENERATE("scheme=baseline", "scheme=laegis-ifn");
  const Attack kind = GENERATE(Attack::flip, Attack::replay, Attack::swap, Attack::drop);
  constexpr Count nth = 10;
  CAPTURE(scheme, name_of(kind));

  const Json to_gpu = look_inside(attacked(pages + Sets{scheme}, kind, Stream::h2d, nth));
  CHECK(to_gpu.at("status") == "integrity-failure");
  CHECK(to_gpu.at("intact_in_hbm") == nth - 1);
  CHECK(to_gpu.at("altered_in_hbm") == 0);

  const Json to_cpu = look_inside(attacked(pages + Sets{scheme}, kind, Stream::d2h, nth));
  CHECK(to_cpu.at("status") == "integrity-failure");
  CHECK(to_cpu.at("written_to_host") == numbered_pages + nth - 1); // the application's, and these
}

TEST_CASE("No command comes of an altered push or fault entry") {
  const Sets sets = pages + Sets{GENERATE("scheme=baseline", "scheme=laegis-ifn"),
                                 "driver.batch_size=1", "driver.preencrypt.lookahead=0"};
  const Stream target = GENERATE(Stream::command, Stream::fault);
  const Attack kind = GENERATE(Attack::flip, Attack::replay, Attack::drop);
  const std::string honest = look_inside(Scenario{"", sets}.resolve()).at("commands_of_channel_0");
  const std::string seen = look_inside(attacked(sets, kind, target, 3)).at("commands_of_channel_0");
  CAPTURE(sets, name_of(kind), name_of(target));
  CHECK_FALSE(seen.empty());
  CHECK(seen.size() < honest.size());
  CHECK(honest.starts_with(seen));
}

TEST_CASE("Without confidential computing a flip reaches HBM and the output") {
  const Sets plain = pages + Sets{"scheme=plain"};
  const Json inside = look_inside(attacked(plain, Attack::flip, Stream::h2d, 10));
  CHECK(inside.at("altered_in_hbm") == 1);
  CHECK(inside.at("intact_in_hbm") == numbered_pages - 1);

  for (const Stream target : {Stream::h2d, Stream::d2h}) {
    const Json result = run_in_child_process(attacked(plain, Attack::flip, target, 10));
    CHECK(result.at("status") == "wrong-output");
    CHECK(result.at("verified") == false);
    CHECK(contains(result.at("failure").at("address").get<std::string>(), "0x7f0000009"));
  }
}

TEST_CASE("The hypervisor reads zeros from a TD and data from an ordinary guest") {
  const auto snoop = [](const std::string& scheme) {
    const Json result = run_in_child_process(
        attacked(pages + Sets{scheme}, Attack::snoop, Stream::private_page, 3));
    CHECK(result.at("status") == "ok");
    return outcome_of(result);
  };
  CHECK(contains(snoop("scheme=baseline"), "all were zero"));
  CHECK(contains(snoop("scheme=laegis-ifn"), "all were zero"));
  CHECK(contains(snoop("scheme=plain"), to_hex(bytes_of(word_of_page(2)))));
}

TEST_CASE("DMA fails on a private page and corrupts an ordinary one") {
  const auto dma = [](const std::string& scheme) {
    return run_in_child_process(
        attacked(pages + Sets{scheme}, Attack::dma, Stream::private_page, 3));
  };
  for (const char* scheme : {"scheme=baseline", "scheme=laegis-ifn"}) {
    const Json result = dma(scheme);
    CHECK(result.at("status") == "device-error");
    CHECK(contains(result.at("message").get<std::string>(), "private to the TD"));
  }
  CHECK(dma("scheme=plain").at("status") == "wrong-output");
}

TEST_CASE("An injection that never fires is reported and exits with 1") {
  const Folder folder;
  folder.write("late.toml", "workload = { model = 'pingpong', footprint = '64KiB', rounds = 1 }\n"
                            "[[inject]]\nkind = 'flip'\ntarget = 'h2d'\nnth = 17\n");
  const Folder::Exit exit = folder.laegis("run late.toml --json result.json");
  CHECK(exit.status == 1);
  CHECK(contains(exit.out, "never fired"));
  const Json result = Json::parse(folder.read("result.json"));
  CHECK(result.at("status") == "ok");
  CHECK(result.at("injections").at(0).at("fired") == false);
  CHECK(contains(result.at("message").get<std::string>(), "the run had 16 such messages"));
}

TEST_CASE("An injection that waits in vain does not disturb the run") {
  const Sets sets = pages + Sets{GENERATE("scheme=baseline", "scheme=laegis-ifn")};
  const Stream target = GENERATE(Stream::h2d, Stream::d2h, Stream::command, Stream::fault);
  const Json watched = run_in_child_process(attacked(sets, Attack::flip, target, 1'000'000));
  const Json alone = run(sets);
  for (const char* field : {"status", "time_ns", "output_sha256", "counters", "audit"}) {
    CHECK(watched.at(field) == alone.at(field));
  }
}

TEST_CASE("Every shipped attack ends as it expects") {
  const Folder folder;
  Count attacks = 0;
  for (const auto& file :
       std::filesystem::directory_iterator{LAEGIS_SOURCE "/scenarios/runs/attacks"}) {
    const std::string name = file.path().stem();
    const Folder::Exit exit = folder.laegis("run " + name + " --json -");
    CAPTURE(name, exit.err);
    CHECK(exit.status == 0);
    const Json result = Json::parse(exit.out);
    CHECK(result.at("status") == result.at("config").at("expect"));
    const Json& injection = result.at("injections").at(0);
    CHECK(injection.at("fired") == true);
    CHECK(name.starts_with(injection.at("kind").get<std::string>() + "-" +
                           injection.at("target").get<std::string>()));
    ++attacks;
  }
  CHECK(attacks >= 4 * 4 + 3); // each kind on each stream, snoop, DMA, and the flip without CC
}

TEST_CASE("The shipped key rotation rotates keys in mid-run") {
  const Json result = run({}, "key-rotation");
  CHECK(ended_as_expected(result));
  CHECK(result.at("verified") == true);
  CHECK(counter(result, "driver.key_rotations") > 0);
}

TEST_CASE("Repeating the result of an injected run gives the same result") {
  const std::string name = GENERATE("flip-d2h", "swap-command", "drop-command", "snoop-private");
  const Folder folder;
  CHECK(folder.laegis("run " + name + " --json first.json").status == 0);
  const Folder::Exit again = folder.laegis("run first.json --json second.json");
  CAPTURE(name, again.out, again.err);
  CHECK(again.status == 0);
  CHECK(Json::parse(folder.read("second.json")).at("injections").at(0).at("fired") == true);
  CHECK(folder.read("second.json") == folder.read("first.json"));
}

} // namespace laegis::test

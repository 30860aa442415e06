#include "models/abi/push.h"
#include "models/gpu/command/front_end.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

using Commands = std::vector<cmd::Command>;
using Lines = std::vector<std::string>;

constexpr unsigned launch_channel = 2;
constexpr double command_ns = 16 * gpu_cycle_ns;
constexpr double copy_ns = 10'000;

struct FrontEndRig : Bench {
  explicit FrontEndRig(const Settings& settings = {}) : Bench(settings) {
    front_end.host.bind(host.port);
    front_end.keys.connect(gsp.port);
    add_unit("engine0", front_end.copy_engines.at(0), 10us);
    add_unit("engine1", front_end.copy_engines.at(1), 10us);
    add_unit("upload engine", front_end.copy_engines.at(2), 10us);
    add_unit("download engine", front_end.copy_engines.at(3), 10us);
    add_unit("gmmu", front_end.gmmu);
    add_unit("sms", front_end.sms);
    add_unit("iv_store", front_end.iv_store);
    add_unit("gsp", front_end.gsp);
    add_unit("memory_encryption", front_end.memory_encryption);
    front_end.extension.connect(extension);
  }

  /// A unit takes its next command at once, and works on for `duration`.
  void add_unit(const std::string& name, Caller<CommandRequest>& port, Time duration = {}) {
    port.connect(units.emplace_back(name.c_str(), [=, this](CommandRequest& request, Time at) {
      orders.push_back(name + " " + std::string{cmd::info_of(request.command).name});
      starts.push_back(in_ns(at));
      request.finished = at + duration;
      return at;
    }));
  }

  Callee<CustomRequest> extension{"extension",
                                  [](CustomRequest& /*request*/, Time at) { return at; }};

  static std::uint64_t slot(unsigned channel, Count number) {
    return (push::ring_size * channel + 64_KiB * (number % 32)).value;
  }

  void write_push(unsigned channel, Count number, const Commands& commands) {
    Buffer bytes;
    for (const cmd::Command& command : commands) {
      cmd::encode(command, bytes);
    }
    const Bytes size = size_of(bytes);
    const oracle::Sealed sealed =
        gsp.seal({Purpose::command, Direction::h2d, channel}, number, bytes_of(size), bytes);
    host.put(slot(channel, number) + 32, bytes_of(push::Header{size, sealed.tag}));
    host.put(slot(channel, number) + 64, cpu_seals ? ByteView{sealed.ciphertext} : ByteView{bytes});
  }
  void ring_doorbell(unsigned channel, Count number) {
    cpu.set(reg::of_channel(reg::channel_ring, channel), slot(channel, 0));
    cpu.set(reg::of_channel(reg::channel_put, channel), number);
  }
  void submit(unsigned channel, Count number, const Commands& commands) {
    write_push(channel, number, commands);
    ring_doorbell(channel, number);
  }
  Count completed(unsigned channel, Time at) {
    return cpu.get(reg::of_channel(reg::channel_get, channel), at);
  }
  Failure failure_of_run(const std::function<void()>& body) {
    return failure_of([&] { run(body); });
  }

  FakeMemory host{push::ring_size * 3, 1us};
  FakeGsp gsp;
  FrontEnd front_end{"front_end", context};
  Tester cpu{front_end.registers};
  std::deque<Callee<CommandRequest>> units;
  bool cpu_seals = true;
  Lines orders;
  std::vector<double> starts;
};

TEST_CASE("The front end opens a sealed push and hands each command to its units") {
  FrontEndRig rig;
  rig.run([&] {
    rig.submit(1, 1,
               {cmd::Decrypt{}, cmd::WriteEntries{}, cmd::InvalidateTlb{}, cmd::Replay{},
                cmd::Cancel{}, cmd::AdvanceIv{}, cmd::RotateChannelKeys{}, cmd::RotateBankKeys{},
                cmd::Launch{}});
  });
  CHECK(rig.orders == Lines{"engine1 DECRYPT", "engine1 WRITE_ENTRIES", "sms INVALIDATE_TLB",
                            "gmmu INVALIDATE_TLB", "gmmu REPLAY", "sms REPLAY", "sms CANCEL",
                            "iv_store ADVANCE_IV", "gsp ROTATE_CHANNEL_KEYS",
                            "gsp ROTATE_BANK_KEYS", "iv_store ROTATE_BANK_KEYS", "sms LAUNCH"});
}

TEST_CASE("A finished push releases a sealed semaphore and then interrupts") {
  FrontEndRig rig;
  rig.run([&] {
    rig.submit(1, 1, {cmd::Zero{}});
    CHECK(rig.completed(1, 12us) == 0);
    CHECK(rig.host.writes() == 0);
    CHECK(rig.completed(1, 13us) == 1);
  });
  constexpr Count number = 1;
  const oracle::Sealed expected = rig.gsp.seal({Purpose::semaphore, Direction::d2h, 1}, number,
                                               bytes_of(number), bytes_of(number));
  const auto semaphore = rig.host.get<push::Semaphore>(FrontEndRig::slot(1, number));
  CHECK(semaphore.push == number);
  CHECK(same(bytes_of(semaphore.payload), expected.ciphertext));
  CHECK(same(semaphore.tag, expected.tag));
  CHECK(rig.host.interrupts == std::vector{2U});
  CHECK(rig.host.visits.back().address == interrupt_address.value);
}

TEST_CASE("Outside CC mode pushes and semaphores are in clear") {
  FrontEndRig rig{{{"gpu.confidential", "false"}}};
  rig.cpu_seals = false;
  rig.run([&] { rig.submit(0, 1, {cmd::CopyToGpu{}}); });
  CHECK(rig.orders == Lines{"engine0 COPY_TO_GPU"});
  CHECK(rig.host.get<push::Semaphore>(FrontEndRig::slot(0, 1)).payload == 1);
}

void check_that_no_command_runs_after_a_flip_at(std::uint64_t offset) {
  FrontEndRig rig;
  rig.write_push(1, 1, {cmd::Zero{}, cmd::Replay{}});
  rig.host.bytes(FrontEndRig::slot(1, 1) + offset, 1_B)[0] ^= std::byte{1};
  const Failure failure = rig.failure_of_run([&] { rig.ring_doorbell(1, 1); });
  CHECK(failure.status == Status::integrity_failure);
  CHECK(failure.channel == 1U);
  CHECK(rig.orders.empty());
  CHECK(rig.host.writes() == 0);
}

TEST_CASE("No command runs from a push with an impossible size") {
  check_that_no_command_runs_after_a_flip_at(32 + 7);
}
TEST_CASE("No command runs from a push with a bad tag") {
  check_that_no_command_runs_after_a_flip_at(32 + 8);
}
TEST_CASE("No command runs from a push whose last command was altered") {
  check_that_no_command_runs_after_a_flip_at(64 + 24);
}

TEST_CASE("The ring of pushes wraps and an old push in a slot does not run again") {
  FrontEndRig rig;
  const Failure failure = rig.failure_of_run([&] {
    for (Count number = 1; number <= 40; ++number) {
      rig.submit(0, number, {cmd::Launch{}});
      catch_up_to(global_time() + 10us);
    }
    rig.ring_doorbell(0, 41);
  });
  CHECK(failure.status == Status::integrity_failure);
  CHECK(rig.orders.size() == 40);
}

TEST_CASE("Transfers overlap and any other command waits for them") {
  FrontEndRig rig;
  rig.run([&] {
    rig.submit(
        0, 1, {cmd::Decrypt{}, cmd::Encrypt{}, cmd::AdvanceIv{}, cmd::Zero{}, cmd::WriteEntries{}});
  });
  REQUIRE(rig.starts.size() == 5);
  CHECK(rig.starts[0] == about(2 * 1000 + command_ns));
  CHECK(rig.starts[1] - rig.starts[0] == about(command_ns));
  CHECK(rig.starts[2] - rig.starts[1] == about(copy_ns));
  CHECK(rig.starts[3] - rig.starts[2] == about(command_ns));
  CHECK(rig.starts[4] - rig.starts[3] == about(copy_ns));
}

TEST_CASE("Channels run side by side until one acquires another's push") {
  FrontEndRig rig;
  rig.run([&] {
    rig.submit(launch_channel, 1, {cmd::Acquire{0, 2}, cmd::Launch{}});
    rig.submit(0, 1, {cmd::Zero{}});
    rig.submit(1, 1, {cmd::Zero{}});
    CHECK(rig.completed(launch_channel, 100us) == 0);
    Lines waits;
    rig.context.wait_reporters.at(0)(waits);
    CHECK(waits == Lines{"channel 2 waits for push 2 of channel 0"});
    rig.submit(0, 2, {cmd::Zero{}});
  });
  REQUIRE(rig.orders.size() == 4);
  CHECK(rig.starts[0] == about(rig.starts[1]));
  CHECK(rig.orders[3] == "sms LAUNCH");
  CHECK(rig.starts[3] - rig.starts[2] == about(copy_ns + command_ns));
}

TEST_CASE("CHANNEL_SLOTS divides a ring into more and smaller slots") {
  FrontEndRig rig{{{"gpu.confidential", "false"}}};
  const auto slot = [](Count number) { return 2048 * (number % 1024); };
  rig.run([&] {
    const Register slots = reg::of_channel(reg::channel_slots, 0);
    const auto refuses = [&](Count value) {
      return is_refused("CHANNEL_SLOTS takes", [&] { rig.cpu.set(slots, value); });
    };
    CHECK((refuses(0) && refuses(16) && refuses(48) && refuses(2048)));
    rig.cpu.set(slots, 1024);
    Buffer skip;
    cmd::encode(cmd::SkipIvs{1}, skip);
    rig.host.put(slot(1024) + 32, bytes_of(push::Header{size_of(skip)}));
    rig.host.put(slot(1024) + 64, skip);
    CHECK(is_refused("from 0 to 1025", [&] { rig.ring_doorbell(0, 1025); }));
    rig.ring_doorbell(0, 1024); // the others are empty
    CHECK(refuses(64));
  });
  CHECK(rig.orders == Lines{"engine0 SKIP_IVS"});
  for (const Count number : {1U, 33U, 1024U}) {
    CHECK(rig.host.get<push::Semaphore>(slot(number)).push == number);
  }
}

TEST_CASE("A doorbell may neither go back nor overrun the ring") {
  FrontEndRig rig;
  rig.run([&] {
    CHECK(is_refused("from 0 to 33", [&] { rig.ring_doorbell(0, 33); }));
    rig.submit(0, 1, {});
    CHECK(is_refused("from 1 to 0", [&] { rig.ring_doorbell(0, 0); }));
  });
}

TEST_CASE("A copy on the channel without an engine is a device error") {
  FrontEndRig rig;
  CHECK(is_refused("ZERO needs a copy engine",
                   [&] { rig.run([&] { rig.submit(launch_channel, 1, {cmd::Zero{}}); }); }));
}

TEST_CASE("Acquiring a channel that does not exist is a device error") {
  FrontEndRig rig;
  CHECK(is_refused("names channel 13",
                   [&] { rig.run([&] { rig.submit(0, 1, {cmd::Acquire{13, 1}}); }); }));
}

} // namespace
} // namespace laegis::test

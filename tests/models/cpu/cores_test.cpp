#include "models/cpu/core/guest.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

namespace laegis::test {
namespace {

constexpr Bytes usable_memory = 1_MiB;
constexpr KeyId page_key{Purpose::page, Direction::h2d};

struct CoresRig : Bench {
  explicit CoresRig(const Settings& settings = {}) : Bench(settings) {
    cores.memory.bind(gate);
    cores.mmio.bind(device.port);
    cores.cipher.connect(cipher->jobs);
    cores.conversions.connect(conversions.port);
    cores.inquiries.connect(inquiries.port);
    cores.retweaks.connect(retweaks.port);
    cipher->memory.bind(memory.port);
  }

  void td_thread(std::function<void()> body) { hal.spawn("test", must_finish(std::move(body))); }
  void run_in_td(std::function<void()> body) {
    td_thread(std::move(body));
    run();
  }

  double ns_for(const std::function<void()>& action) {
    const Time start = hal.now();
    action();
    return in_ns(hal.now() - start);
  }

  FakeMemory memory{usable_memory, 100ns};
  bool memory_waits = false;
  Tester behind_gate{memory.port};
  Target gate{"gate", [this](const Transaction& transaction, Time at) {
                catch_up_to(memory_waits ? at + 100us : Time{});
                return behind_gate.forward(transaction, at);
              }};
  FakeMemory device{16_KiB, 500ns};
  Inbox<Conversion> conversions;
  Inbox<PageQuery> inquiries;
  Inbox<TweakRequest> retweaks;
  std::unique_ptr<Cipher> cipher = cipher_seam.make(context.config, "cipher", context);
  Cores cores{"cores", context, usable_memory};
  Guest guest{cores, context, {}};
  Hal& hal = guest;
  Tester interrupts{cores.interrupt_port};
};

TEST_CASE("A TD pays a hypercall for each register access") {
  CoresRig rig;
  rig.run_in_td([&] {
    rig.hal.write(reg::fault_get, 42);
    CHECK(rig.device.visits.at(0).at == 2us);
    CHECK(rig.hal.read(reg::fault_get) == 42);
    CHECK(rig.hal.now() == 2 * (2us + 500ns));
  });
}

TEST_CASE("A guest that is no TD pays no hypercall") {
  CoresRig rig{{{"cpu.trust_domain", "false"}}};
  rig.run_in_td([&] { CHECK(rig.ns_for([&] { rig.hal.read(reg::fault_get); }) == about(500)); });
}

TEST_CASE("Only a thread that has slept pays a thread switch") {
  CoresRig rig;
  const WaitQueue queue;
  bool ready = false;
  const auto wait_ns = [&](WaitMode wait_mode) {
    return rig.ns_for([&] { rig.hal.wait_until(queue, wait_mode, "", [&] { return ready; }); });
  };
  rig.td_thread([&] { CHECK(wait_ns(WaitMode::spin) == about(3000)); });
  rig.td_thread([&] {
    CHECK(wait_ns(WaitMode::sleep) == about(3000 + 2000));
    CHECK(wait_ns(WaitMode::sleep) == about(0));
  });
  rig.run_in_td([&] {
    rig.hal.work(3us);
    ready = true;
    rig.hal.wake(queue);
  });
}

TEST_CASE("Threads that share a core take turns and a sleeping one leaves it free") {
  CoresRig rig{{{"cpu.cores", "2"}}};
  std::array<Time, 4> ends{};
  for (std::size_t thread = 0; thread < ends.size(); ++thread) {
    rig.td_thread([&, thread] {
      for (int slice = 0; slice < 20; ++slice) {
        thread == 1 ? rig.hal.sleep(1us) : rig.hal.work(1us);
      }
      ends.at(thread) = rig.hal.now();
    });
  }
  rig.run();
  CHECK(std::max(ends[0], ends[2]) == 40us);
  CHECK(ends[1] == 20us);
  CHECK(ends[3] == 20us);
}

TEST_CASE("An interrupt wakes the waiter on its vector at the time that it arrives") {
  CoresRig rig;
  rig.td_thread([&] {
    rig.hal.wait_for_interrupt(3, 0, WaitMode::sleep, "vector 3");
    CHECK(rig.hal.now() == 7us + 2us);
    CHECK(rig.hal.interrupts(3) == 1);
    CHECK(rig.hal.interrupts(2) == 1);
    rig.hal.sleep(2us);
    CHECK(rig.hal.interrupts(3) == 2);
  });
  rig.run([&] {
    rig.interrupts.write(interrupt_address.value, bytes_of(3U), 10us);
    rig.interrupts.write(interrupt_address.value, bytes_of(3U), 7us);
    rig.interrupts.write(interrupt_address.value, bytes_of(2U), 1us);
    unsigned vector = 2;
    CHECK_FALSE(rig.interrupts.debug(tlm::TLM_WRITE_COMMAND, interrupt_address.value,
                                     writable_bytes_of(vector)));
  });
}

TEST_CASE("A thread that is left waiting says what for") {
  CoresRig rig;
  rig.hal.spawn("service", [&] { rig.hal.wait_for_interrupt(0, 0, WaitMode::sleep, "a fault"); });
  rig.run();
  std::vector<std::string> waits;
  rig.context.wait_reporters.at(0)(waits);
  CHECK(waits == std::vector<std::string>{"the service thread waits for a fault"});
}

TEST_CASE("The application's loads and stores obey page protection") {
  CoresRig rig;
  rig.run_in_td([&] {
    constexpr VirtAddr block{0x7f00'0020'0000};
    const auto load = [&](VirtAddr address) {
      int word = 0;
      return rig.hal.load(address, writable_bytes_of(word)) ? word : -1;
    };
    const auto store = [&](VirtAddr address) {
      return rig.hal.store(address, bytes_of(42), Content::bytes);
    };
    rig.hal.map_user(block, {HostAddr{0x8000}, PageMask{{1, 2}}, PageMask::single(2)});
    CHECK(store(block.page(2) + 12_B));
    CHECK(rig.memory.get<int>(0xa00c) == 42);
    CHECK(load(block.page(2) + 12_B) == 42);
    CHECK_FALSE(store(block.page(1)));
    CHECK(load(block.page(1)) == 0);
    CHECK(load(block.page(3)) == -1);
    CHECK(load(block.page(2) + block_size) == -1);
    rig.hal.map_user(block, {});
    CHECK(load(block.page(2)) == -1);
  });
}

TEST_CASE("A store faults if its page is protected while the memory waits") {
  constexpr VirtAddr block{0x7f00'0020'0000};
  const PageMask page = PageMask::single(0);
  CoresRig rig;
  rig.memory_waits = true;
  rig.td_thread([&] {
    rig.hal.sleep(50us);
    rig.hal.map_user(block, {HostAddr{}, page, {}});
  });
  rig.run_in_td([&] {
    rig.hal.map_user(block, {HostAddr{}, page, page});
    CHECK_FALSE(rig.hal.store(block, bytes_of(42), Content::bytes));
  });
}

TEST_CASE("Allocated pages are apart and converted and can run out") {
  CoresRig rig;
  rig.run_in_td([&] {
    const HostAddr first = rig.hal.allocate(512_KiB, Sharing::td_private);
    const HostAddr second = rig.hal.allocate(512_KiB, Sharing::shared);
    CHECK(second - first == 512_KiB);
    CHECK(rig.conversions.messages.at(1).first == second);
    CHECK(rig.conversions.messages.at(1).sharing == Sharing::shared);
    CHECK(contains(message_of<InputError>([&] { rig.hal.allocate(1_B, Sharing::shared); }),
                   "cpu.memory.capacity"));
    rig.hal.release(first, 512_KiB);
    CHECK(rig.hal.allocate(1_B, Sharing::shared) == first);
  });
}

TEST_CASE("A core reads and writes pages at its copy rate") {
  CoresRig rig;
  const Buffer pages = random_bytes(16_KiB, 1);
  rig.memory.put(0, pages);
  rig.run_in_td([&] {
    constexpr HostAddr copy{0x8000};
    CHECK(rig.ns_for([&] { rig.hal.copy(copy, {}, 16_KiB); }) == about(2 * 4 * 409.6));
    CHECK(same(rig.memory.bytes(copy.value, 16_KiB), pages));
    CHECK(rig.ns_for([&] { rig.hal.zero_pages(copy, 4); }) == about(4 * 409.6));
    CHECK(all_zero(rig.memory.bytes(copy.value, 16_KiB)));
  });
}

TEST_CASE("The software cipher takes 2.98 us for a page and 2.5 GB a second in bulk") {
  CoresRig rig;
  rig.run_in_td([&] {
    const auto seal_ns = [&](CipherCostMode cost_mode, std::size_t count) {
      std::vector<PageMessage> pages(count, {HostAddr{0}, HostAddr{0x1000}, {}, {}});
      return rig.ns_for([&] { rig.hal.seal({page_key, 0, {}, cost_mode, pages}); });
    };
    CHECK(seal_ns(CipherCostMode::per_message, 1) == about(2980));
    CHECK(seal_ns(CipherCostMode::per_message, 512) == about(512 * 2980));
    CHECK(seal_ns(CipherCostMode::per_run, 512) == about(2980 + 511 * 4096 / 2.5));
    CHECK(seal_ns(CipherCostMode::free, 512) == about(0));
  });
}

TEST_CASE("The software cipher refuses a page that would be faster than its bulk rate") {
  Bench bench{{{"cpu.cipher.page_call", "1us", "--set"}}};
  const std::string message = message_of<InputError>(
      [&] { cipher_seam.make(bench.context.config, "cipher", bench.context); });
  CHECK(contains(message, "--set: cpu.cipher.page_call"));
  CHECK(contains(message, "1.6384us"));
}

TEST_CASE("The CPU seals a page as OpenSSL does and opens it only if it verifies") {
  CoresRig rig;
  const Buffer plaintext = random_bytes(page_size, 1);
  rig.memory.put(0, plaintext);
  rig.run_in_td([&] {
    PageMessage page{HostAddr{0}, HostAddr{0x1000}, VirtAddr{0x7000}, random_object<Nonce>(2)};
    const PageMessages messages{page_key, 0, BlockId{9}, CipherCostMode::free, {&page, 1}};
    const oracle::Sealed expected = oracle::gcm(derive_key(rig.hal.session_secret(), page_key).key,
                                                page.nonce, bytes_of(page.address), plaintext);
    rig.hal.seal(messages);
    CHECK(same(rig.memory.bytes(0x1000, page_size), expected.ciphertext));
    CHECK(same(page.trailer, oracle::bank_trailer(expected.tag, 9)));

    page.plaintext = HostAddr{0x2000};
    page.trailer[0] ^= std::byte{1};
    CHECK(failure_of([&] { rig.hal.open(messages); }).status == Status::integrity_failure);
    CHECK(all_zero(rig.memory.bytes(0x2000, page_size)));
    page.trailer[0] ^= std::byte{1};
    rig.hal.open(messages);
    CHECK(same(rig.memory.bytes(0x2000, page_size), plaintext));
  });
}

} // namespace
} // namespace laegis::test

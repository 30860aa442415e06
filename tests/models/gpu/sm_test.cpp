#include "models/gpu/sm/sm_array.h"
#include "models/tlm/direct_port.h"
#include "tests/models/gpu/fakes.h"

#include <numeric>
#include <set>

namespace laegis::test {
namespace {

constexpr Count pages = 8;
constexpr Count ints_per_page = 1024;
constexpr Array<int> numbers{VirtAddr{0x7f00'0000'0000}, ints_per_page* pages};
constexpr double access_ns = 100 + 120; // the memory, and the way to it

using Body = std::function<BlockTask(Block&)>;

/// Two SMs at 1 GHz, over an array whose elements start as their own indices.
struct SmRig : Bench {
  SmRig() : Bench({{"gpu.sm.count", "2"}, {"gpu.clock", "1GHz"}}) {
    sms->mmu.connect(mmu);
    sms->memory.connect(accesses);
    direct.bind(hbm.port);
    for (Count index = 0; index < numbers.size; ++index) {
      hbm.put(place_of(index), bytes_of(static_cast<int>(index)));
    }
  }

  /// Pages lie in reverse, so that an access across two of them has to be split.
  static GpuAddr frame_of(Count page) { return GpuAddr{}.page(pages - 1 - page); }
  static std::uint64_t place_of(Count index) {
    return frame_of(index / ints_per_page).value + index % ints_per_page * sizeof(int);
  }
  int element(Count index) { return hbm.get<int>(place_of(index)); }

  Time translate(Translation& request, Time at) {
    const Count page = (request.address - numbers.base) / page_size;
    if (mapped.contains(page)) {
      request.mapping = {numbers.base.page(page), page_size, frame_of(page)};
    } else {
      missed.insert(page);
    }
    return at;
  }

  /// Returns how long the kernel ran, without the launch's 5000 cycles.
  double launch(Count blocks, Count threads, Body body) {
    const Time start = global_time();
    const Count handle = context.kernels.add({"test", blocks, threads, std::move(body)});
    return in_ns(front_end.order(cmd::Launch{handle}).finished - start - 5us);
  }

  std::set<Count> mapped{0, 1, 2, 3, 4, 5, 6, 7};
  std::set<Count> missed;
  FakeMemory hbm{page_size * pages, 100ns};
  Callee<Translation> mmu{"mmu", std::bind_front(&SmRig::translate, this)};
  DirectPort direct{"direct"};
  Callee<MemoryAccess> accesses{"accesses", [this](MemoryAccess& each, Time at) {
                                  return direct.transfer(each.extents, each.access.type,
                                                         each.access.combine, at);
                                }};
  std::unique_ptr<SmArray> sms = sm_seam.make(context.config, "sms", context);
  Commander front_end{sms->orders};
};

BlockTask load_first_element(Block& block) {
  std::array<int, 1> first{};
  block.load(numbers.slice(0, 1), first);
  co_await Block::wait();
}

TEST_CASE("Warps and block slots bound the resident blocks and every block runs once") {
  SmRig rig;
  rig.run([&] {
    const auto most_resident = [&](Count threads) {
      int resident = 0;
      int most = 0;
      std::vector<int> runs(100);
      rig.launch(runs.size(), threads, [&](Block& block) -> BlockTask {
        most = std::max(most, ++resident);
        block.compute(1000);
        co_await Block::wait();
        --resident;
        ++runs.at(block.index());
      });
      CHECK(runs == std::vector(100, 1));
      return most;
    };
    CHECK(most_resident(1024) == 2 * 2);
    CHECK(most_resident(257) == 2 * (64 / 9));
    CHECK(most_resident(32) == 2 * 32);
  });
}

TEST_CASE("Arithmetic runs at the SMs' peak rate if there are threads enough") {
  SmRig rig;
  const Body compute = [](Block& block) -> BlockTask {
    block.compute(128'000);
    co_return;
  };
  rig.run([&] {
    CHECK(rig.launch(64, 256, compute) == about(64 * 128'000 / (2 * 128.0)));
    CHECK(rig.launch(1, 256, compute) == about(128'000 / 128.0));
    CHECK(rig.launch(1, 8, compute) == about(128'000 / (8 * 2.0)));
  });
}

TEST_CASE("Accesses in flight together pay one latency and so do resident blocks") {
  SmRig rig;
  rig.run([&] {
    CHECK(rig.launch(1, 32, [](Block& block) -> BlockTask {
      std::array<int, 1> value{};
      block.load(numbers.slice(0, 1), value);
      block.load(numbers.slice(2000, 1), value);
      co_await Block::wait();
      block.compute(640);
      block.store(numbers.slice(0, 1), value);
      co_await Block::wait();
    }) == about(access_ns + 10 + access_ns));
    CHECK(rig.launch(4, 1024, load_first_element) == about(access_ns));
    CHECK(rig.launch(5, 1024, load_first_element) == about(2 * access_ns));
  });
}

TEST_CASE("A tile is loaded and stored row by row across pages") {
  SmRig rig;
  std::array<int, 6> tile{};
  rig.run([&] {
    rig.launch(1, 32, [&](Block& block) -> BlockTask {
      block.load(numbers.tile(1022, 3, 2, 2000), tile);
      co_await Block::wait();
      block.store(numbers.tile(5119, 2, 3, 10), tile);
      co_await Block::wait();
    });
  });
  CHECK(tile == std::array{1022, 1023, 1024, 3022, 3023, 3024});
  CHECK(rig.element(5119) == 1022);
  CHECK(rig.element(5120) == 1023);
  CHECK(rig.element(5121) == 5121);
  CHECK(rig.element(5140) == 3024);
}

TEST_CASE("Gathers and scatters follow their indices and atomics lose no update") {
  SmRig rig;
  const std::array<std::uint32_t, 3> sources{7000, 3, 2048};
  const std::array<std::uint32_t, 3> targets{10, 8191, 4000};
  const std::array<std::uint32_t, 3> sums{100, 100, 6000};
  rig.run([&] {
    rig.launch(50, 32, [&](Block& block) -> BlockTask {
      std::array<int, 3> values{};
      block.gather(numbers, sources, values);
      co_await Block::wait();
      block.scatter(numbers, targets, values);
      block.atomic<std::plus<>>(numbers, sums, values);
      co_await Block::wait();
    });
  });
  CHECK(rig.element(10) == 7000);
  CHECK(rig.element(8191) == 3);
  CHECK(rig.element(4000) == 2048);
  CHECK(rig.element(100) == 100 + 50 * (7000 + 3));
  CHECK(rig.element(6000) == 6000 + 50 * 2048);
}

TEST_CASE("An elided store takes its time and moves no bytes") {
  SmRig rig;
  const std::array<int, 4> values{};
  rig.run([&] {
    CHECK(rig.launch(1, 32, [&](Block& block) -> BlockTask {
      block.store(Array<int>{numbers.base, numbers.size, false}.slice(1, 4), values);
      co_await Block::wait();
    }) == about(access_ns));
  });
  CHECK(rig.element(1) == 1);
  CHECK(rig.counter("gpu.sm.bytes") == sizeof values);
}

TEST_CASE("A stalled block keeps its progress and so finishes with one page at a time") {
  SmRig rig;
  rig.mapped.clear();
  rig.spawn([&] {
    catch_up_to(100us);
    CHECK(rig.missed == std::set<Count>{0, 1, 2, 3});
    // Page 0 comes twice: what was done there must not be done again.
    for (const Count page : {0U, 3U, 0U, 2U, 1U}) {
      rig.mapped = {page};
      rig.front_end.order(cmd::Replay{});
      catch_up_to(global_time() + 100us);
    }
  });
  std::vector<int> loaded(2 * ints_per_page);
  const std::array<std::uint32_t, 2> indices{5, 3500};
  const std::array operands{10, 20};
  rig.run([&] {
    CHECK(rig.launch(1, 32, [&](Block& block) -> BlockTask {
      block.load(numbers.slice(512, loaded.size()), loaded);
      block.atomic<std::plus<>>(numbers, indices, operands);
      co_await Block::wait();
    }) == about(500'000 - 5000 + access_ns));
  });
  std::vector<int> expected(loaded.size());
  std::iota(expected.begin(), expected.end(), 512);
  CHECK(loaded == expected);
  CHECK(rig.element(5) == 15);
  CHECK(rig.element(3500) == 3520);
}

TEST_CASE("Cancelling the page that a block waits for ends the run and names the block") {
  SmRig rig;
  rig.mapped.clear();
  rig.spawn([&] { rig.launch(1, 32, load_first_element); });
  const Failure failure = failure_of([&] {
    rig.run([&] {
      catch_up_to(100us);
      CHECK_NOTHROW(rig.front_end.order(cmd::Cancel{numbers.base.page(1)}));
      rig.front_end.order(cmd::Cancel{numbers.base});
    });
  });
  CHECK(failure.status == Status::device_error);
  CHECK(failure.address == numbers.base.value);
  CHECK(contains(failure.cause, "block 0 of kernel 'test' was cancelled: it reads"));
}

TEST_CASE("An impossible launch is a device error") {
  SmRig rig;
  rig.run([&] {
    CHECK(is_refused("needs blocks", [&] { rig.launch(0, 32, load_first_element); }));
    CHECK(is_refused("1 to 1024 threads", [&] { rig.launch(1, 0, load_first_element); }));
    CHECK(is_refused("1 to 1024 threads", [&] { rig.launch(1, 1025, load_first_element); }));
    CHECK(is_refused("no kernel has the handle", [&] { rig.front_end.order(cmd::Launch{99}); }));
  });
}

void check_that_a_kernel_is_refused(std::string_view cause, Count elements_to_load) {
  SmRig rig;
  std::array<int, 1> buffer{};
  const Body body = [&](Block& block) -> BlockTask {
    block.load(numbers.slice(0, elements_to_load), buffer);
    co_return;
  };
  CHECK(is_refused(cause, [&] { rig.run([&] { rig.launch(1, 32, body); }); }));
}

TEST_CASE("A kernel that does not await its last access is a device error") {
  check_that_a_kernel_is_refused("without awaiting", 1);
}
TEST_CASE("A kernel whose buffer is too small is a device error") {
  check_that_a_kernel_is_refused("smaller than its access", 2);
}

} // namespace
} // namespace laegis::test

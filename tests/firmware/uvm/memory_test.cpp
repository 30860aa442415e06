#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

namespace laegis::test {
namespace {

Pages first_page_of(const Pages& pages, Count block) {
  return pages.part(block * pages_per_block, 1);
}

Counts blocks_on_gpu(Rig& rig, const Pages& pages) {
  Counts blocks = sequence(0, pages.size / pages_per_block);
  std::erase_if(blocks,
                [&](Count block) { return rig.on_gpu(first_page_of(pages, block)).empty(); });
  return blocks;
}

/// How many of eight blocks are resident once each has been touched.
Count chunks_in_use(Rig& rig) {
  const Pages pages = rig.allocate(8 * pages_per_block);
  for (Count block = 0; block < 8; ++block) {
    rig.fault(first_page_of(pages, block));
  }
  return blocks_on_gpu(rig, pages).size();
}

Count kib_mapping(Rig& rig, VirtAddr address) {
  return rig.gpu.translate(address).value().size / 1_KiB;
}

} // namespace

TEST_CASE("Allocations are aligned to blocks and lie apart and take no memory until touched") {
  Rig rig;
  const Pages first = rig.allocate(pages_per_block);
  const Pages second = rig.allocate(1);
  CHECK(first.base.offset_in(block_size) == 0_B);
  CHECK(second.base.offset_in(block_size) == 0_B);
  CHECK(second.base > first.at(first.size));
  CHECK(rig.on_gpu(first).empty());
  CHECK(rig.hal.private_bytes() == 0_B);
}

TEST_CASE("Freeing unmaps both sides and gives back the memory") {
  Rig rig;
  const Pages pages = rig.allocate_written(8);
  REQUIRE(rig.gpu_sees(pages.part(0, 4)));
  const GpuAddr chunk = rig.gpu.translate(pages.base).value().page;
  const Pages next = rig.allocate(1);
  rig.free(pages);

  CHECK(rig.on_gpu(pages).empty());
  CHECK(rig.hal.private_bytes() == 0_B);
  rig.fault(next);
  CHECK(rig.gpu.translate(next.base).value().page == chunk);
  CHECK(status_of([&] { rig.host_write(pages.part(7, 1)); }) == "device-error");
}

TEST_CASE("Freeing waits for a transfer in flight") {
  Rig rig;
  const Pages pages = rig.allocate_written(8);
  rig.gpu.delay(0, 1ms);
  rig.driver->prefetch(pages.base, pages.bytes(), Processor::gpu);
  rig.driver->free(pages.base);
  CHECK(rig.gpu.executed<cmd::Decrypt>().size() == 1);
}

TEST_CASE("Addresses that were not allocated are refused") {
  Rig rig;
  const Pages pages = rig.allocate(2);
  SECTION("by free") {
    CHECK(status_of([&] { rig.free(pages.part(1, 1)); }) == "device-error");
  }
  SECTION("by a write") {
    CHECK(status_of([&] { rig.host_write(pages.part(2, 1)); }) == "device-error");
  }
  SECTION("by a hint") {
    CHECK(status_of([&] { rig.prefetch(pages.part(0, 3)); }) == "device-error");
  }
}

TEST_CASE("An allocation beyond the address space is refused") {
  Rig rig;
  CHECK_THROWS_AS(rig.allocate(1024_GiB / page_size), InputError);
}

TEST_CASE("Untouched pages read as zeros in reused memory and are never sealed") {
  Rig rig;
  const Pages old = rig.allocate_written(8);
  rig.gpu_write(old);
  rig.free(old);
  const std::size_t seals = rig.hal.seals().size();

  const Pages pages = rig.allocate(8);
  CHECK(rig.gpu_sees(pages.part(0, 5)));
  CHECK(rig.host_sees(pages.part(5, 3)));
  CHECK(rig.hal.seals().size() == seals);
  CHECK(rig.gpu.executed<cmd::Encrypt>().empty());
  CHECK(rig.stat("driver.pages_zeroed") == 5);
}

TEST_CASE("A CPU fault takes its page from the GPU") {
  Rig rig;
  const Pages pages = rig.allocate(3);
  rig.gpu_write(pages);
  CHECK(rig.host_sees(pages.part(1, 1)));
  rig.host_write(pages.part(1, 1));

  CHECK(rig.stat("driver.cpu_faults") == 1);
  CHECK(rig.stat("driver.pages_d2h") == 1);
  CHECK(rig.on_gpu(pages) == Counts{0, 2});
  CHECK(rig.gpu_sees(pages));
}

TEST_CASE("A host access that spans pages faults on each") {
  Rig rig;
  const auto words = rig.runtime.allocate<std::uint64_t>(1024);
  const Counts written{11, 12, 13, 14};
  Counts read(6);
  rig.runtime.write(words, 510, written);
  rig.runtime.read(words, 509, read);
  CHECK(read == Counts{0, 11, 12, 13, 14, 0});
  CHECK(rig.stat("driver.cpu_faults") == 2);
}

TEST_CASE("The page tables use the largest pages that fit") {
  Rig rig;
  const Pages block = rig.allocate_written(pages_per_block);
  rig.fault(block.part(15, 19));
  CHECK(rig.on_gpu(block) == sequence(15, 19));
  CHECK(kib_mapping(rig, block.at(15)) == 4);
  CHECK(kib_mapping(rig, block.at(16)) == 64);
  CHECK(kib_mapping(rig, block.at(31)) == 64);
  CHECK(kib_mapping(rig, block.at(32)) == 4);

  CHECK(rig.gpu_sees(block));
  CHECK(kib_mapping(rig, block.at(15)) == 2048);

  rig.host_write(block.part(17, 1));
  CHECK(rig.on_gpu(block).size() == 511);
  CHECK(kib_mapping(rig, block.at(15)) == 64);
  CHECK(kib_mapping(rig, block.at(16)) == 4);
  CHECK(rig.gpu_sees(block));
}

TEST_CASE("PDE0 holds the ID under every form of mapping and after an unmap") {
  Rig rig;
  constexpr Count id = 299; // past the first PDE0 table, and with bits in all three fields
  const Pages block =
      rig.allocate((id + 1) * pages_per_block).part(id * pages_per_block, pages_per_block);
  CHECK(index_of(rig.gpu.pde0(block.base).id()) == id);

  for (const Count pages : Counts{1, 16, 512}) {
    rig.gpu_write(block.part(0, pages));
    CHECK(kib_mapping(rig, block.base) == 4 * pages);
    CHECK(index_of(rig.gpu.pde0(block.base).id()) == id);
  }
  rig.runtime.prefetch_async(block, Processor::cpu);
  CHECK(rig.on_gpu(block).empty());
  CHECK(index_of(rig.gpu.pde0(block.base).id()) == id);
}

TEST_CASE("Eviction takes the block least recently migrated to and keeps its data") {
  Rig rig{{{"driver.memory_limit", "6MiB"}}};
  const Pages pages = rig.allocate(5 * pages_per_block);
  for (const Count block : Counts{0, 1, 2}) {
    rig.gpu_write(first_page_of(pages, block));
  }
  rig.gpu_write(pages.part(1, 1));        // a migration renews block 0
  rig.gpu_write(first_page_of(pages, 1)); // a hit does not renew block 1

  rig.gpu_write(first_page_of(pages, 3));
  CHECK(blocks_on_gpu(rig, pages) == Counts{0, 2, 3});
  rig.gpu_write(first_page_of(pages, 4));
  CHECK(blocks_on_gpu(rig, pages) == Counts{0, 3, 4});

  CHECK(rig.stat("driver.evictions") == 2);
  CHECK(rig.host_sees(first_page_of(pages, 1)));
  CHECK(rig.stat("driver.cpu_faults") == 0);
  CHECK(rig.gpu_sees(first_page_of(pages, 2)));
}

TEST_CASE("The memory limit is rounded up to chunks and is at least two") {
  const std::map<std::string, Count> chunks_by_limit{
      {"1B", 2}, {"4MiB", 2}, {"4097KiB", 3}, {"1%", 2}, {"50%", 4}, {"51%", 5}, {"100%", 8}};
  for (const auto& each : chunks_by_limit) {
    CAPTURE(each.first);
    Rig rig{{{"driver.memory_limit", each.first}}};
    CHECK(chunks_in_use(rig) == each.second);
  }
}

TEST_CASE("A small HBM evicts whatever the limit") {
  // The IV Bank takes 8 MiB, the directories 4 MiB, and the leaf tables part of a chunk.
  Rig rig{{}, {.memory = 20_MiB}};
  CHECK(chunks_in_use(rig) == 3);
}

TEST_CASE("A batch that spans more blocks than fit still makes progress") {
  Rig rig{{{"driver.memory_limit", "1B"}}};
  const Pages pages = rig.allocate(5 * pages_per_block);
  std::vector<VirtAddr> wanted(5);
  for (Count block = 0; block < wanted.size(); ++block) {
    wanted[block] = first_page_of(pages, block).base;
  }
  rig.gpu.access(wanted, AccessType::read, [](VirtAddr /*page*/, GpuAddr /*frame*/) {});
  CHECK(rig.stat("driver.batches") == 3);
}

TEST_CASE("Reads duplicate a read-mostly page and a write collapses the copies") {
  Rig rig;
  const Pages page = rig.allocate_written(1);
  rig.runtime.advise(page, Advice::read_mostly);
  REQUIRE(rig.gpu_sees(page));
  REQUIRE(rig.host_sees(page));
  CHECK_FALSE(rig.gpu.translate(page.base).value().writable);
  CHECK_FALSE(rig.hal.may_store(page.base));
  CHECK(rig.stat("driver.pages_d2h") == 0);

  SECTION("by the host") {
    rig.host_write(page);
    CHECK(rig.on_gpu(page).empty());
    CHECK(rig.stat("driver.pages_d2h") == 0);
    CHECK(rig.gpu_sees(page));
  }
  SECTION("by the GPU") {
    rig.gpu_write(page);
    CHECK(rig.stat("driver.pages_h2d") == 1);
    CHECK(rig.host_sees(page));
    CHECK_FALSE(rig.gpu.translate(page.base).value().writable);
  }
}

TEST_CASE("Read-mostly advice covers only its pages and can be withdrawn") {
  Rig rig;
  const Pages pages = rig.allocate_written(3);
  rig.runtime.advise(pages.part(1, 2), Advice::read_mostly);
  rig.runtime.advise(pages.part(2, 1), Advice::not_read_mostly);
  REQUIRE(rig.gpu_sees(pages));
  REQUIRE(rig.host_sees(pages));
  CHECK(rig.on_gpu(pages) == Counts{1});
}

TEST_CASE("The first touch from the preferred location brings the whole block") {
  Rig rig;
  const Pages pages = rig.allocate(100);
  SECTION("to the GPU") {
    rig.runtime.advise(pages, Advice::prefer_gpu);
    rig.fault(pages.part(7, 1));
    CHECK(rig.on_gpu(pages) == sequence(0, 100));
  }
  SECTION("to the CPU") {
    rig.runtime.advise(pages, Advice::prefer_cpu);
    rig.host_write(pages);
    CHECK(rig.stat("driver.cpu_faults") == 1);
  }
  SECTION("unless the block is resident somewhere") {
    rig.runtime.advise(pages, Advice::prefer_gpu);
    rig.host_write(pages.part(0, 1));
    rig.fault(pages.part(7, 1));
    CHECK(rig.on_gpu(pages) == Counts{7});
  }
  SECTION("unless the advice is withdrawn") {
    rig.runtime.advise(pages, Advice::prefer_gpu);
    rig.runtime.advise(pages, Advice::no_preference);
    rig.fault(pages.part(7, 1));
    CHECK(rig.on_gpu(pages) == Counts{7});
  }
}

TEST_CASE("A prefetch moves its range without faults and before the next kernel") {
  Rig rig;
  const Pages pages = rig.allocate_written(2 * pages_per_block);
  const Pages range = pages.part(500, 30);
  bool seen = false;
  rig.gpu.kernel = [&] { seen = rig.gpu_sees(range); };
  rig.gpu.delay(1, 1ms);
  rig.prefetch(range);
  rig.launch();
  rig.runtime.synchronize();
  CHECK(seen);
  CHECK(rig.stat("driver.faults") == 0);
  CHECK(rig.on_gpu(pages) == sequence(500, 30));

  const Count cpu_faults = rig.stat("driver.cpu_faults");
  rig.runtime.prefetch_async(pages, Processor::cpu);
  CHECK(rig.host_sees(pages));
  CHECK(rig.stat("driver.cpu_faults") == cpu_faults);
  CHECK(rig.stat("driver.pages_d2h") == 30);
}

} // namespace laegis::test

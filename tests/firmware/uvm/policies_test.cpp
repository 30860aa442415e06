#include "firmware/uvm/core/prefetcher.h"
#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

namespace laegis::test {
namespace {

/// Of the pages that the GPU has been sent, in order.
Counts first_pages_sent(const Rig& rig, const Pages& pages) {
  Counts sent;
  for (const auto& copy : rig.gpu.executed<cmd::Decrypt>()) {
    sent.push_back((copy.address - pages.at(0)) / page_size);
  }
  return sent;
}

void fault_on(Rig& rig, const Pages& pages, const Counts& indices) {
  for (const Count page : indices) {
    rig.gpu.raise(pages.at(page));
  }
  rig.settle();
}

/// Keeps what it is told, and answers as the test says.
struct Scripted : uvm::Prefetcher {
  struct Seen {
    VirtAddr address;
    uvm::AddressRange allocation;
    std::string kernel;
    std::vector<VirtAddr> earlier_blocks;
  };

  explicit Scripted(const Config& /*config*/) {}

  std::vector<uvm::AddressRange> on_fault(const Fault& fault) override {
    if (fault.processor == Processor::cpu) {
      return {};
    }
    Seen& last = seen.emplace_back(Seen{fault.address(), fault.allocation, fault.kernel.name, {}});
    for (const PastFault& past : fault.earlier) {
      if (past.processor == Processor::gpu) {
        last.earlier_blocks.push_back(past.block);
      }
    }
    return answer;
  }
  void freed(uvm::AddressRange allocation) override { last_freed = allocation.first; }

  static inline std::vector<Seen> seen;
  static inline std::vector<uvm::AddressRange> answer;
  static inline VirtAddr last_freed;
};

const Registered scripted_registered =
    uvm::prefetcher_seam.add<Scripted>(uvm::prefetcher_seam.model("scripted"), "");

} // namespace

TEST_CASE("A batch's blocks are serviced by address or as they arrived") {
  const auto [model, order] = GENERATE(
      table<std::string, Counts>({{"address", {3, 600, 1100}}, {"arrival", {1100, 3, 600}}}));
  Rig rig{{{"driver.ordering.model", model}}};
  const Pages pages = rig.allocate_written(3 * pages_per_block);
  fault_on(rig, pages, {1100, 3, 600, 1100});
  CHECK(first_pages_sent(rig, pages) == order);
}

TEST_CASE("Each replay policy replays and flushes as NVIDIA's of that name") {
  // Two batches of two blocks wait.
  const auto [model, replays, served] = GENERATE(table<std::string, Count, Count>(
      {{"block", 4, 4}, {"batch", 2, 4}, {"batch-flush", 1, 2}, {"once", 1, 4}}));
  Rig rig{{{"driver.replay.model", model},
           {"driver.batch_size", "2"},
           {"driver.batches_per_wakeup", "20"}}};
  const Pages pages = rig.allocate_written(2 * pages_per_block);
  fault_on(rig, pages, {0, 512, 2, 514});
  CAPTURE(model);
  CHECK(rig.on_gpu(pages).size() == served);
  const auto executed = rig.gpu.executed<cmd::Replay>();
  REQUIRE(executed.size() == replays);
  CHECK(executed.back().time > rig.gpu.executed<cmd::InvalidateTlb>().back().time);
}

TEST_CASE("Pipelined pushes send one part while the next is sealed and map at the end") {
  Rig rig{{{"driver.pushes.model", "pipelined"}, {"driver.pushes.pages", "4"}}};
  const Pages pages = rig.allocate_written(10);
  rig.fault(pages);
  CHECK(first_pages_sent(rig, pages) == Counts{0, 4, 8});
  const auto copies = rig.gpu.executed<cmd::Decrypt>();
  CHECK(copies[0].time < rig.seals_of(pages).back().start);
  CHECK(copies[2].push == copies[0].push + 2);
  CHECK(rig.gpu.executed<cmd::InvalidateTlb>().back().push == copies[2].push);
  CHECK(rig.gpu_sees(pages));
}

TEST_CASE("A prefetcher sees the address and the allocation and the kernel and earlier faults") {
  Rig rig{{{"driver.prefetcher.model", "scripted"}}};
  rig.allocate(1);
  const Pages pages = rig.allocate_written(700);
  rig.context.kernels.take(rig.context.kernels.add({"sweep", 1, 1, {}}));
  fault_on(rig, pages, {7});
  fault_on(rig, pages, {7, 600});

  REQUIRE(Scripted::seen.size() == 2); // a page that has arrived is no fault
  const Scripted::Seen& last = Scripted::seen.back();
  CHECK(last.address == pages.at(600));
  CHECK(last.allocation.first == pages.at(0));
  CHECK(last.allocation.size == page_size * 700);
  CHECK(last.kernel == "sweep");
  CHECK(last.earlier_blocks == std::vector{pages.at(0)});
  rig.free(pages);
  CHECK(Scripted::last_freed == pages.at(0));
}

TEST_CASE("A prefetcher reaches any managed page and nothing else") {
  Rig rig{{{"driver.prefetcher.model", "scripted"}}};
  const Pages pages = rig.allocate_written(514);
  const Pages other = rig.allocate_written(2);
  Scripted::answer = {{pages.at(510) + 1_B, 1_MiB},
                      {other.at(1), Bytes{~std::uint64_t{0}}},
                      {pages.at(20) + 1_B, 0_B},
                      {VirtAddr{}, 1_GiB}};
  fault_on(rig, pages, {0});
  CHECK(rig.on_gpu(pages) == Counts{0, 510, 511, 512, 513});
  CHECK(rig.on_gpu(other) == Counts{1});
  CHECK(rig.stat("driver.pages_across_blocks") == 3);
  CHECK(rig.gpu_sees(pages));
}

} // namespace laegis::test

#include "platform/scenario/instances.h"
#include "platform/system/card/gpu_card.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

namespace laegis::test::two_gpus {
namespace {

constexpr std::uint64_t fault_ring = 0x1000;

/// A whole GPU, with a stand-in for the host behind its link and one for an SM that misses.
struct Slot {
  Slot(Context& run, unsigned index)
      : bare(run, index), card(run, *bare.link, {0, index, 1, std::nullopt, nullptr, 0, nullptr}) {
    bare.link->to_host.bind(host.port);
    sm.connect(card.gpu.gmmu->translations);
  }

  void miss(Count pages) {
    cpu.set(reg::fault_ring, fault_ring);
    cpu.set(reg::page_directory, (16_MiB).value); // which is empty
    for (Count page = 0; page < pages; ++page) {
      Translation request{VirtAddr{}.page(page), AccessType::read, 0};
      catch_up_to(sm.call(request, global_time()));
    }
  }

  GpuCard bare;
  GpuPartition card;
  FakeMemory host{1_MiB, 100ns};
  Tester cpu{bare.link->from_host};
  Caller<Translation> sm{sc_core::sc_gen_unique_name("sm")};
};

struct Rig : Bench {
  explicit Rig(const Settings& settings = {})
      : Bench(std::in_place, Config::with_instances(settings, {gpu_instance(0), gpu_instance(1)})) {
  }

  Slot first{context, 0};
  Slot second{context, 1};
};

/// Whether OpenSSL, from that secret alone, seals the first fault as it lies in the ring.
bool is_sealed_under(const Key& secret, Slot& slot) {
  const auto sealed = slot.host.get<FaultSlot>(fault_ring);
  const auto [key, mask] =
      from_bytes<KeyMaterial>(oracle::hkdf(secret, "fault d2h 0 0", sizeof(KeyMaterial)));
  const Nonce nonce = counter_nonce(mask, 0, 1);
  const Buffer entry =
      oracle::gcm(key, nonce, {}, bytes_of(sealed.entry)).ciphertext; // its own inverse
  return same(oracle::gcm(key, nonce, bytes_of(sealed.valid), entry).tag, sealed.tag);
}

TEST_CASE("two GPUs side by side have parameters of their own") {
  Rig rig{{{"gpu.fault_buffer.entries", "16"},
           {"gpu1.fault_buffer.entries", "64"},
           {"gpu.gmmu.faults_per_tlb", "8"},
           {"gpu0.gmmu.faults_per_tlb", "3"},
           {"gpu1.pcie.latency", "5us"}}};
  rig.run([&] {
    CHECK(rig.first.cpu.get(reg::fault_ring_size) == 16);
    CHECK(rig.second.cpu.get(reg::fault_ring_size) == 64);
    rig.first.miss(10);
    rig.second.miss(10);
    CHECK(rig.first.cpu.get(reg::fault_put) == 3);
    CHECK(rig.second.cpu.get(reg::fault_put) == 8);
    catch_up_to(1ms); // when both links are idle
    CHECK(rig.second.cpu.read_ns(reg::memory_size.offset, 8_B, global_time()) > 10'000);
    CHECK(rig.first.cpu.read_ns(reg::memory_size.offset, 8_B, global_time()) < 2'000);
  });
}

TEST_CASE("two GPUs side by side count and report apart") {
  Rig rig;
  std::map<std::string, Count> depths;
  rig.context.probes.depth.listen(
      [&](const QueueDepth& depth) { depths[std::string{depth.queue}] = depth.entries; });
  Count sealed_by_second = 0;
  rig.second.card.context.probes.sealed.listen([&](const CipherEvent&) { ++sealed_by_second; });
  rig.run([&] {
    rig.context.region.start(global_time());
    rig.first.miss(2);
    rig.second.miss(6);
    rig.context.region.extend_to(global_time());
  });
  const Stats::Values counters = rig.context.region.counters();
  CHECK(counters.at("gpu.fault_buffer.faults") == 2);
  CHECK(counters.at("gpu1.fault_buffer.faults") == 6);
  CHECK(counters.at("pcie.d2h.bytes") == 2 * fault_slot_size.value);
  CHECK(counters.at("gpu1.pcie.d2h.bytes") == 6 * fault_slot_size.value);
  CHECK(counters.at("gpu1.hbm.bytes") == 3 * counters.at("hbm.bytes"));
  CHECK(2 * std::ranges::count_if(
                counters, [](const auto& each) { return each.first.starts_with("gpu1."); }) ==
        std::ssize(counters));
  CHECK(depths.at("gpu.fault_buffer.entries") == 2);
  CHECK(depths.at("gpu1.fault_buffer.entries") == 6);
  CHECK(sealed_by_second == 6);
}

TEST_CASE("two GPUs side by side seal under different keys") {
  Rig rig;
  rig.run([&] {
    rig.first.miss(1);
    rig.second.miss(1);
  });
  const Key released = rig.context.session_secret();
  const Key second = rig.second.card.context.session_secret();
  CHECK(is_sealed_under(released, rig.first));
  CHECK(is_sealed_under(second, rig.second));
  CHECK_FALSE(is_sealed_under(released, rig.second));
  CHECK_FALSE(is_sealed_under(second, rig.first));
}

} // namespace
} // namespace laegis::test::two_gpus

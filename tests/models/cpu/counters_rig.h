#pragma once

#include "models/cpu/encryption/memory_encryption.h"
#include "tests/models/bench.h"
#include "tests/support/oracle.h"

namespace laegis::test {

/// A memory encryption in front of a flat memory. At 4 GHz, AES takes 14 ns and an XOR 0.25 ns.
struct CountersRig : Bench {
  static constexpr Bytes memory_size = 256_KiB;
  static constexpr Attributes keyed{.requester = Requester::trust_domain, .key_id = 1};
  using Keys = std::vector<std::pair<std::string, std::string>>;

  /// `keys` are under cpu.memory_encryption.
  explicit CountersRig(const Keys& keys) : Bench(settings_of(keys)) {
    engine->memory.bind(dram.port);
    evictions.connect(engine->clean_evictions);
  }

  static Settings settings_of(const Keys& keys) {
    Settings settings{{"cpu.clock", "4GHz"}, {"cpu.memory_encryption.latency", "56cycles"}};
    for (const auto& [key, value] : keys) {
      settings.push_back({"cpu.memory_encryption." + key, value});
    }
    return settings;
  }

  Count count(const std::string& name) const { return counter("cpu.memory_encryption." + name); }

  /// Each call starts when all that came before has long ended.
  Time later() { return clock += 10us; }
  double read_ns(std::uint64_t address) { return port.read_ns(address, 64_B, later(), keyed); }
  void write(std::uint64_t address, ByteView bytes) { port.write(address, bytes, later(), keyed); }
  Buffer read(std::uint64_t address, Bytes size) {
    Buffer bytes(size.value);
    port.read(address, bytes, later(), keyed);
    return bytes;
  }
  void evict(std::uint64_t address, ByteView line) {
    CleanEviction eviction{HostAddr{address}, 1, Content::bytes, line};
    evictions.call(eviction, later());
  }

  bool holds_under_xts(std::uint64_t address, ByteView plaintext) {
    return same(dram.bytes(address, size_of(plaintext)),
                oracle::xts_lines(context.secret("tme-mk 1"), address, plaintext));
  }
  bool holds_under(Count counter, std::uint64_t address, ByteView plaintext) {
    return same(dram.bytes(address, size_of(plaintext)),
                oracle::padded(context.secret("host pads"), address, counter, plaintext));
  }

  FakeMemory dram{memory_size, 100ns};
  std::unique_ptr<MemoryEncryption> engine =
      memory_encryption_seam.make(context.config, "engine", context, memory_size);
  Tester port{engine->in};
  Caller<CleanEviction> evictions{"evictions"};
  Time clock{};
};

inline ByteView lines_of(const Buffer& page, Count first, Count count = 1) {
  return ByteView{page}.subspan(64 * first, 64 * count);
}

} // namespace laegis::test

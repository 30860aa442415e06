#pragma once

#include "models/cpu/encryption/xts_memory.h"

namespace laegis::counters {

/// Declares, for a model, the keys that every memory under counters has.
struct Parameters {
  /// The first of `formats` is the model's default.
  Parameters(Model owner, std::initializer_list<std::string_view> formats)
      : aes_latency(owner),
        xor_latency(owner, "cpu.memory_encryption.xor_latency", "1cycles",
                    {"0cycles", "100000cycles"}, "Applying a pad that is ready."),
        format(
            owner, "cpu.memory_encryption.counters", formats,
            "A minor counter for each line under a major for its page, or 64 bits for each line."),
        cache_size(owner, "cpu.memory_encryption.counter_cache.size", "64KiB", {"64B", "64MiB"},
                   "Capacity of the counter cache."),
        cache_ways(owner, "cpu.memory_encryption.counter_cache.ways", "8", {"1", "256"},
                   "Lines in a set of it.") {}

  XtsLatency aes_latency;
  Param<Cycles> xor_latency;
  Choice format;
  Param<Bytes> cache_size;
  Param<Count> cache_ways;
};

struct Format {
  unsigned minor_bits;
  Bytes covered; // the data whose counters fill a line

  /// No run is long enough to tell a monolithic counter from a 32-bit minor.
  static Format named(std::string_view name) {
    return name == "3-bit"   ? Format{3, page_size * 2}
           : name == "7-bit" ? Format{7, page_size}
                             : Format{32, line_size * 8};
  }
};

} // namespace laegis::counters

#pragma once

#include "models/base/config/config.h"

namespace laegis {

/// AES-GCM on a core: a cost for each call, and one for each byte.
struct SoftwareCost {
  /// Each cipher that runs on cores declares these for itself.
  struct Parameters {
    explicit Parameters(Model owner)
        : page_call(owner, "cpu.cipher.page_call", "2.98us", {"0ns", "10ms"},
                    "A whole call on 4 KiB. What the bulk rate leaves of it is paid per call."),
          bulk_rate(owner, "cpu.cipher.bulk_rate", "2.5GB/s", {"1MB/s", "10TB/s"},
                    "The rate that one thread approaches on a large buffer."),
          user_rate(owner, "cpu.cipher.user_rate", "3.36GB/s", {"1MB/s", "10TB/s"},
                    "The rate of one thread in user space, which enciphers explicit copies.") {}

    Param<Time> page_call;
    Param<Rate> bulk_rate;
    Param<Rate> user_rate;
  };

  SoftwareCost(const Config& config, const Parameters& parameters)
      : rate(config[parameters.bulk_rate]), user_rate(config[parameters.user_rate]),
        per_call(config[parameters.page_call] - page_size / rate) {
    if (per_call < Time{}) {
      const Config::Entry& call = config.entry(parameters.page_call.key());
      const Config::Entry& bulk = config.entry(parameters.bulk_rate.key());
      config.refuse((bulk.source.layer > call.source.layer ? bulk : call).source.key,
                    "at " + bulk.value.text + ", 4 KiB take " + to_text(page_size / rate) +
                        ", so cpu.cipher.page_call must be at least that, and it is " +
                        call.value.text);
    }
  }

  Rate rate;
  Rate user_rate;
  Time per_call; // in the kernel; a library call costs next to nothing
};

} // namespace laegis

#pragma once

#include "models/cpu/cipher/cipher_speed.h"
#include "models/sim/context.h"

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
                    "The rate of one thread in user space, which enciphers explicit copies."),
          read_stall(owner, "cpu.cipher.read_stall", "0ns", {"0ns", "1ms"},
                     "What a page of an upload adds if it is not in the CPU's caches."),
          write_stall(owner, "cpu.cipher.write_stall", "0ns", {"0ns", "1ms"},
                      "The same for a download, whose lines are fetched and written back."),
          former_read_stall(owner, read_stall.key(), "0ns"),
          former_write_stall(owner, write_stall.key(), "0ns"), speed(owner) {}

    Param<Time> page_call;
    Param<Rate> bulk_rate;
    Param<Rate> user_rate;
    Param<Time> read_stall;
    Param<Time> write_stall;
    FormerValue former_read_stall;
    FormerValue former_write_stall;
    CipherSpeed::Parameter speed;
  };

  SoftwareCost(Context& context, const Parameters& parameters)
      : speed(context.config, parameters.speed), rate(speed(context.config[parameters.bulk_rate])),
        user_rate(speed(context.config[parameters.user_rate])),
        read_stall(speed(context.config[parameters.read_stall])),
        write_stall(speed(context.config[parameters.write_stall])) {
    const Config& config = context.config;
    const Config::Entry& call = config.entry(parameters.page_call.key());
    const Config::Entry& bulk = config.entry(parameters.bulk_rate.key());
    const Time streaming = page_size / config[parameters.bulk_rate];
    if (config[parameters.page_call] < streaming) {
      config.refuse((bulk.source.layer > call.source.layer ? bulk : call).source.key,
                    "at " + bulk.value.text + ", 4 KiB take " + to_text(streaming) +
                        ", so cpu.cipher.page_call must be at least that, and it is " +
                        call.value.text);
    }
    per_call = speed(config[parameters.page_call] - streaming);
    if (bulk.source.layer > Layer::preset && call.source.layer <= Layer::preset) {
      context.warnings.add(
          "cpu.cipher.bulk_rate is set without cpu.cipher.page_call, so a call on "
          "one page, as demand paging makes, costs what it did. For a cipher twice "
          "as fast, set cpu.cipher.speed_percent = 200");
    }
  }

  /// How long one core waits for memory.
  Time stall(Bytes bytes, bool reads_uncached, bool writes_uncached) const {
    const Time page = reads_uncached ? read_stall : writes_uncached ? write_stall : Time{};
    return times(page, bytes.value) / static_cast<Time::rep>(page_size.value);
  }

  CipherSpeed speed;
  Rate rate;
  Rate user_rate;
  Time read_stall;
  Time write_stall;
  Time per_call{}; // in the kernel; a library call costs next to nothing
};

} // namespace laegis

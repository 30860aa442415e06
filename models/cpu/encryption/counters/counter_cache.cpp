#include "models/cpu/encryption/counters/counter_cache.h"

namespace laegis::counters {

CounterCache::CounterCache(Context& context, const Parameters& parameters, Metadata& metadata,
                           Bytes memory_size)
    : metadata_(metadata), covered_(Format::named(context.config[parameters.format]).covered),
      table_(metadata.reserve(line_size * divide_up(memory_size, covered_))),
      lines_(shape_of(context.config, parameters.cache_size, line_size, parameters.cache_ways)),
      hits_(context.stats.counter("cpu.memory_encryption.counter_hits")),
      misses_(context.stats.counter("cpu.memory_encryption.counter_misses")),
      write_backs_(context.stats.counter("cpu.memory_encryption.counter_write_backs")) {}

Time CounterCache::fetch(const LineRun& run, bool change, Time at) {
  const Bytes start{run.address().value};
  const Count end = divide_up(start + line_size * run.count, covered_);
  Time ready = at;
  for (Count number = start / covered_; number < end; ++number) {
    const auto [line, hit, evicted] = lines_.use(number);
    line.dirty |= change;
    ++(hit ? hits_ : misses_);
    if (!hit) {
      line.fill = {at, metadata_.read_line(table_ + line_size * number, at)};
    }
    ready = std::max(ready, line.fill.ready_at(at));
    if (evicted && evicted->entry.dirty) {
      ++write_backs_;
      metadata_.write(table_ + line_size * evicted->key, line_size, at);
    }
  }
  return ready;
}

} // namespace laegis::counters

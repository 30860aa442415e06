#include "models/cpu/cache_shape.h"
#include "models/cpu/cpu_parameters.h"
#include "models/cpu/line_fill.h"
#include "models/cpu/memory/cache.h"
#include "models/tlm/host_memory.h"
#include "models/tlm/sparse_memory.h"

#include <mutex>

namespace laegis {
namespace {

const Model llc = cache_seam.model("llc");
const Param<Bytes> capacity{llc,
                            "cpu.cache.size",
                            "8MiB",
                            {"64B", "1GiB"},
                            "Capacity. The model takes up to twice this of the host's memory."};
const Param<Count> ways{llc, "cpu.cache.ways", "32", {"1", "256"}, "Lines in a set."};
const Param<Cycles> llc_latency{llc,
                                "cpu.cache.latency",
                                "30cycles",
                                {"0cycles", "100000cycles"},
                                "A hit, or the time until a miss is known."};

class Llc : public Cache {
public:
  Llc(const sc_core::sc_module_name& name, Context& context, MemoryEncryption& below)
      : Cache(name, context), port_("port", std::bind_front(&Llc::transport, this)),
        lines_(shape_of(context.config, capacity, line_size, ways)),
        pages_(context.config[host_capacity]),
        latency_(context.config[llc_latency] / context.config[cpu_clock]),
        hits_(context.stats.counter("cpu.cache.hits")),
        misses_(context.stats.counter("cpu.cache.misses")),
        write_backs_(context.stats.counter("cpu.cache.write_backs")) {
    memory_.bind(below.in);
    memory_.pass_discards_of(port_);
    clean_evictions_.connect(below.clean_evictions);
  }

  TargetPort& port() override { return port_; }

private:
  struct Line {
    std::array<std::byte, line_size.value> bytes{};
    LineFill fill{};
    std::uint16_t key_id = 0;
    bool dirty = false;
  };
  struct Page {
    std::uint8_t lines_held : 7;
    bool elided : 1; // as the last write left it, though memory may not have seen that yet
  };
  /// What an access has in common with one line.
  struct Part {
    Count line;
    Bytes offset;
    ByteSpan data;
  };

  static HostAddr address_of(Count line) { return {(line_size * line).value}; }
  Page& page_of(Count line) const { return pages_.of(address_of(line).value); }
  Content content_of(Count line) const {
    return page_of(line).elided ? Content::elided : Content::bytes;
  }

  template <class Visit>
  static void for_each_part(const Transaction& transaction, Visit visit) {
    Bytes address{transaction.address()};
    for (ByteSpan rest = transaction.data(); !rest.empty();) {
      const Bytes size = std::min(size_of(rest), line_size - address % line_size);
      visit(Part{address / line_size, address % line_size, rest.first(size.value)});
      address += size;
      rest = rest.subspan(size.value);
    }
  }

  static void exchange(const Part& part, Line& line, bool write) {
    const ByteSpan held = ByteSpan{line.bytes}.subspan(part.offset.value, part.data.size());
    std::ranges::copy(write ? part.data : held, (write ? held : part.data).begin());
  }

  Time transport(const Transaction& transaction, Time at) {
    Attributes& attributes = transaction.attributes;
    const bool write = transaction.is_write();
    if (transaction.size() == 0_B || !(write || transaction.payload.is_read())) {
      return at;
    }
    std::unique_lock alone{busy_, std::defer_lock};
    if (!transaction.debug) {
      alone.lock(); // a memory may wait, and let another thread in
    }
    if (write) {
      for (Page& page : pages_.over(transaction.address(), transaction.size())) {
        page.elided = attributes.content == Content::elided;
      }
    }
    const bool allocates = attributes.requester == Requester::trust_domain && !transaction.debug &&
                           !attributes.idealised && transaction.size() < page_size;
    const Time done = allocates ? serve(transaction, at + latency_) : pass(transaction, at);
    if (!write) {
      attributes.content = content_of(Bytes{transaction.address()} / line_size);
    }
    return done;
  }

  Time serve(const Transaction& transaction, Time at) {
    const bool write = transaction.is_write();
    const std::uint16_t key_id = transaction.attributes.key_id;
    Time done = at;
    for_each_part(transaction, [&](const Part& part) {
      auto [line, hit, evicted] = lines_.use(part.line);
      if (hit && line.key_id != key_id) {
        evicted = {part.line, std::exchange(line, {})};
        hit = false;
      }
      ++(hit ? hits_ : misses_);
      // A fill goes before its victim's write-back, unless both are of one address.
      if (evicted && evicted->key == part.line) {
        release(part.line, std::exchange(evicted, std::nullopt)->entry, at);
      }
      if (!hit) {
        ++page_of(part.line).lines_held;
        line.key_id = key_id;
        if (!write || size_of(part.data) < line_size) {
          const Attributes keyed{.requester = Requester::trust_domain, .key_id = key_id};
          line.fill = {at, memory_.read(address_of(part.line).value, line.bytes, at, keyed).done};
        }
      }
      done = std::max(done, line.fill.ready_at(at));
      line.dirty |= write;
      if (!page_of(part.line).elided) {
        exchange(part, line, write);
      }
      if (evicted) {
        release(evicted->key, evicted->entry, at);
      }
    });
    return done;
  }

  /// Pages and DMA stream past, and only keep the cache coherent.
  Time pass(const Transaction& transaction, Time at) {
    const std::span pages = pages_.over(transaction.address(), transaction.size());
    if (std::ranges::none_of(pages, [](Page page) { return page.lines_held > 0; })) {
      return memory_.forward(transaction, at);
    }
    const std::uint16_t key_id = transaction.attributes.key_id;
    for_each_part(transaction, [&](const Part& part) {
      const Line* line = lines_.find(part.line);
      if (line != nullptr && line->key_id != key_id && !transaction.debug) {
        release(part.line, *line, at);
        lines_.erase(part.line);
      }
    });
    const Time done = memory_.forward(transaction, at);
    for_each_part(transaction, [&](const Part& part) {
      Line* line = lines_.find(part.line);
      if (line == nullptr || line->key_id != key_id) {
        return;
      }
      if (transaction.is_write() && !transaction.debug && size_of(part.data) == line_size) {
        --page_of(part.line).lines_held;
        lines_.erase(part.line);
      } else if (!page_of(part.line).elided) {
        exchange(part, *line, transaction.is_write());
      }
    });
    return done;
  }

  /// Nobody waits for this, but it takes its share of the memory's time.
  void release(Count number, const Line& line, Time at) {
    --page_of(number).lines_held;
    if (line.dirty) {
      ++write_backs_;
      memory_.write(address_of(number).value, line.bytes, at,
                    {.requester = Requester::trust_domain,
                     .content = content_of(number),
                     .key_id = line.key_id});
    } else if (line.key_id != 0) {
      CleanEviction eviction{address_of(number), line.key_id, content_of(number), line.bytes};
      clean_evictions_.call(eviction, at);
    }
  }

  Target port_;
  Initiator memory_{"memory"};
  Caller<CleanEviction> clean_evictions_{"clean_evictions"};
  sc_core::sc_mutex busy_{"busy"};
  LruSets<Line> lines_;
  PageStates<Page> pages_;
  Time latency_;
  Count& hits_;
  Count& misses_;
  Count& write_backs_;
};

const Registered llc_registered = cache_seam.add<Llc>(
    llc, "Write-back and LRU, for the cores' accesses of less than a page. All else streams past.");

} // namespace
} // namespace laegis

#include "platform/record/batch_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>

namespace laegis {

void record_batches(Probes& probes, std::ostream* out) {
  if (out == nullptr) {
    return;
  }
  *out << "batch,start_ns,buffered,faults,pages,fetch_ns,prepare_ns,evict_ns,transfer_ns,"
          "replay_ns\n";
  probes.batch.listen_to_own([out, number = Count{0}](const BatchRecord& batch) mutable {
    const std::array row{++number,
                         whole_ns(batch.start),
                         batch.buffered,
                         batch.faults,
                         batch.pages,
                         whole_ns(batch.fetch),
                         whole_ns(batch.prepare),
                         whole_ns(batch.evict),
                         whole_ns(batch.transfer),
                         whole_ns(batch.replay)};
    *out << fmt::format("{}\n", fmt::join(row, ","));
  });
}

} // namespace laegis

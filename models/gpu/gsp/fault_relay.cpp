#include "models/gpu/gpu_parameters.h"
#include "models/gpu/gsp/snapshot_packer.h"
#include "models/gpu/interrupt.h"
#include "models/gpu/mmu/host_fault_ring.h"

#include <fmt/format.h>

namespace laegis {
namespace {

const Model gsp_relay = fault_buffer_seam.model("gsp-relay");
const HostFaultRing::Slots relay_slots{
    gsp_relay, "Slots of the protected buffer, and of the shadow ring. One always stays empty."};
const Param<Time> response_time{gsp_relay,
                                "gpu.gsp.response_time",
                                "180us",
                                {"0ns", "100ms"},
                                "From the GSP's being free with a fault waiting, to its snapshot."};
const Param<Time> relay_time{gsp_relay,
                             "gpu.gsp.relay_time",
                             "56us",
                             {"0ns", "10ms"},
                             "To relay one raw entry in a message of its own."};
const Param<Count> message_percent{
    gsp_relay,
    "gpu.gsp.message_percent",
    "95",
    {"0", "100"},
    "The part of relay_time that is paid for each message. The rest is for each raw entry."};
const Param<Rate> seal_rate{gsp_relay,
                            "gpu.gsp.seal_rate",
                            "100MB/s",
                            {"1MB/s", "10TB/s"},
                            "For what a message holds beyond one entry's 32 bytes."};
const Param<Time> flush_time{gsp_relay,
                             "gpu.gsp.flush_time",
                             "36us",
                             {"0ns", "100ms"},
                             "To discard the protected buffer and answer the driver."};
const Param<bool> drop_duplicates{
    gsp_relay, "gpu.gsp.drop_duplicates", false,
    "Whether a snapshot reports a page only once, with its strongest access."};
const Param<bool> coalesce_blocks{gsp_relay, "gpu.gsp.coalesce_blocks", false,
                                  "Whether a VA block's entries become one record of page masks."};
const Param<bool> seal_snapshot{gsp_relay, "gpu.gsp.seal_snapshot", false,
                                "Whether all that is published together is one message."};
const Param<Count> publish_every{
    gsp_relay,
    "gpu.gsp.publish_every",
    "0",
    {"0", "1048576"},
    "Raw entries after which PUT moves, and a flush may end the snapshot; 0 is the whole of it. "
    "Set driver.batching.flush_percent to 0 with it, or stale entries may pile up."};

SnapshotPacker::Options packing_of(const Config& config) {
  const SnapshotPacker::Options options{config[drop_duplicates], config[coalesce_blocks],
                                        config[seal_snapshot],
                                        FaultMessage::largest_body(config[relay_slots] - 1)};
  if (options.coalesce_blocks && options.largest_body < Bytes{sizeof(BlockFaultRecord)}) {
    config.refuse(relay_slots.key(), "must be at least 6 for gpu.gsp.coalesce_blocks");
  }
  if (options.one_message && options.largest_body == 0_B) {
    config.refuse(relay_slots.key(), "must be at least 3 for gpu.gsp.seal_snapshot");
  }
  return options;
}

/// In CC mode the GMMU's buffer is protected, and the GSP's firmware copies it to a shadow ring.
class FaultRelay : public FaultBuffer {
public:
  FaultRelay(const sc_core::sc_module_name& name, Context& context)
      : FaultBuffer(name, context), relays_(context.config[gpu_confidential]),
        capacity_(context.config[relay_slots] - 1), shadow_(*this, context, capacity_ + 1, relays_),
        packing_(packing_of(context.config)), publish_every_(context.config[publish_every]),
        response_time_(context.config[response_time]),
        message_time_(times(context.config[relay_time], context.config[message_percent]) / 100),
        entry_time_(context.config[relay_time] - message_time_),
        seal_rate_(context.config[seal_rate]), flush_time_(context.config[flush_time]),
        snapshots_(context.stats.counter("gpu.gsp.snapshots")),
        entries_(context.stats.counter("gpu.gsp.entries")),
        messages_(context.stats.counter("gpu.gsp.messages")),
        lost_(context.stats.counter("gpu.gsp.messages_lost")),
        flushes_(context.stats.counter("gpu.gsp.flushes")),
        discarded_(context.stats.counter("gpu.gsp.entries_flushed")),
        busy_(context.stats.timer("gpu.gsp.busy_ns")) {
    if (!relays_) {
      return;
    }
    registers.add(reg::fault_flush, {}, [this](std::uint64_t value) {
      flush_wanted_ = flush_wanted_ || value != 0;
      flush_asked_.notify();
    });
    start_thread("relay", [this] { run(); });
    context.wait_reporters.emplace_back([this](std::vector<std::string>& waits) {
      if (held() > 0) {
        waits.push_back(std::to_string(held()) + " fault entries wait for the GSP to relay them");
      }
    });
  }

private:
  Time record(const FaultEntry& fault, Time at) override {
    if (!relays_) {
      return shadow_.record(fault, at);
    }
    // A replay follows each entry that is held, so what does not fit will fault again.
    const bool full = held() == capacity_;
    shadow_.note(fault, full, at);
    if (!full) {
      first_arrival_ = waiting_.empty() ? at : first_arrival_;
      waiting_.push_back(fault);
      report_depth(at);
      arrived_.notify();
    }
    return at;
  }

  [[noreturn]] void run() {
    for (;;) {
      if (flush_wanted_) {
        occupy("flush", [this] { flush(); });
      } else if (waiting_.empty()) {
        wait(arrived_ | flush_asked_);
      } else {
        respond();
        if (!flush_wanted_) {
          occupy("relay", [this] { relay_snapshot(); });
        }
      }
    }
  }

  void respond() {
    const Time start = std::max(first_arrival_, global_time());
    context().breakdown.begin(Activity::relay, start);
    wait(to_sc(start + response_time_ - global_time()), flush_asked_);
    context().breakdown.end(Activity::relay, std::max(start, global_time()));
  }

  template <class Work>
  void occupy(std::string_view what, Work work) {
    const Time start = global_time();
    context().breakdown.begin(Activity::relay, start);
    work();
    context().breakdown.end(Activity::relay, global_time());
    context().probes.span({"gpu.gsp", what, start, global_time()});
  }

  void relay_snapshot() {
    const std::vector<FaultEntry> snapshot = std::exchange(waiting_, {});
    in_snapshot_ = snapshot.size();
    ++snapshots_;
    log([&] { return fmt::format("snapshot entries={}", snapshot.size()); });
    SnapshotPacker packer{packing_};
    do {
      const auto rest = std::span{snapshot}.last(in_snapshot_);
      relay_part(packer,
                 publish_every_ == 0 ? rest : rest.first(std::min(publish_every_, in_snapshot_)));
    } while (in_snapshot_ > 0 && !flush_wanted_);
  }

  void relay_part(SnapshotPacker& packer, std::span<const FaultEntry> part) {
    work(times(entry_time_, part.size()));
    for (SnapshotPacker::Message& message : packer.pack(part)) {
      if (message.size() > shadow_.room()) {
        ++lost_;
        continue;
      }
      work(message_time_ +
           (size_of(FaultMessage{message}.body()) - Bytes{sizeof(FaultWords)}) / seal_rate_);
      shadow_.write(message, clock_.time());
      ++messages_;
    }
    clock_.synchronize();
    entries_ += part.size();
    in_snapshot_ -= part.size();
    report_depth(global_time());
    shadow_.publish(global_time());
  }

  void flush() {
    work(flush_time_);
    clock_.synchronize();
    log([&] { return fmt::format("flush entries={}", held()); });
    ++flushes_;
    discarded_ += held();
    waiting_.clear();
    in_snapshot_ = 0;
    flush_wanted_ = false;
    report_depth(global_time());
    send_interrupt(host, fault_vector, global_time());
  }

  void work(Time duration) {
    busy_ += duration;
    clock_.advance_to(clock_.time() + duration);
  }

  Count held() const { return waiting_.size() + in_snapshot_; }

  void report_depth(Time at) const { context().probes.depth({at, "gpu.gsp.entries", held()}); }

  template <class Text>
  void log(Text text) const {
    if (context().probes.log.has_listeners()) {
      context().probes.log({global_time(), "gpu.gsp", LogLevel::debug, text()});
    }
  }

  bool relays_;
  Count capacity_;
  HostFaultRing shadow_;
  SnapshotPacker::Options packing_;
  Count publish_every_;
  Time response_time_;
  Time message_time_;
  Time entry_time_;
  Rate seal_rate_;
  Time flush_time_;
  Count& snapshots_;
  Count& entries_;
  Count& messages_;
  Count& lost_;
  Count& flushes_;
  Count& discarded_;
  Time& busy_;

  // The protected buffer: what no snapshot has taken, and what is left of the last one.
  std::vector<FaultEntry> waiting_;
  Count in_snapshot_ = 0;
  Time first_arrival_{};
  bool flush_wanted_ = false;
  LocalClock clock_;
  sc_core::sc_event arrived_;
  sc_core::sc_event flush_asked_;
};

const Registered fault_relay_registered = fault_buffer_seam.add<FaultRelay>(
    gsp_relay, "An H100's: in CC mode the GSP seals a protected buffer's entries into a shadow "
               "ring. Without CC it is the ring.");

} // namespace
} // namespace laegis

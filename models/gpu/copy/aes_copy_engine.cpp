#include "models/gpu/copy/copy_engine.h"
#include "models/sim/aes_unit.h"
#include "models/tlm/occupancy.h"

namespace laegis {
namespace {

const Model aes_gcm = copy_engine_seam.model("aes-gcm");
const Param<Count> window{
    aes_gcm, "gpu.copy_engine.window", "32", {"1", "4096"}, "Pages that an engine has in flight."};
const Param<Rate> aes_rate{aes_gcm,
                           "gpu.copy_engine.aes_rate",
                           "72GB/s",
                           {"1MB/s", "100TB/s"},
                           "Throughput of an engine's AES-GCM pipeline."};
const Param<Time> aes_latency{
    aes_gcm, "gpu.copy_engine.aes_latency", "40ns", {"0ns", "1ms"}, "Depth of that pipeline."};
const Param<bool> aes_timed{aes_gcm, "gpu.copy_engine.aes_timed", true,
                            "If false, the pipeline takes no time."};

constexpr Bytes trailer_size{sizeof(Tag)};

class AesCopyEngine : public CopyEngine {
public:
  AesCopyEngine(const sc_core::sc_module_name& name, Context& context)
      : CopyEngine(name, context), aes_(this->name(), context),
        aes_timed_(context.config[aes_timed]), aes_rate_(context.config[aes_rate]),
        aes_latency_(context.config[aes_latency]),
        pipeline_(context.stats.timer("gpu.copy_engine.aes.busy_ns")),
        in_flight_(context.config[window]) {}

private:
  /// What a command's pages are sealed under.
  struct KeyAndIv {
    SessionKey& key;
    std::optional<IvEntry> entry;
  };
  struct Counter {
    Count generation = 0;
    Count messages = 0;
  };

  Time execute_command(CommandRequest& request, Time at) override {
    channel_ = request.channel;
    issued_ = finished_ = at;
    std::visit([this](const auto& command) { execute(command); }, request.command);
    request.finished = finished_;
    context().probes.span({name(), cmd::info_of(request.command).name, at, finished_});
    return issued_;
  }

  void execute(const cmd::CopyToGpu& copy) {
    const Time start = issued_;
    for_each_message(copy,
                     [&](Count /*index*/, const cmd::Copy& part, ByteSpan in, ByteSpan /*out*/) {
                       const Initiator::Reply got = fetch(part.host, in, DmaKind::page);
                       return memory.write(part.gpu.value, in, got.done, {.content = got.content});
                     });
    context().breakdown.add(Activity::link, start, finished_);
  }

  void execute(const cmd::CopyToHost& copy) {
    const Time start = issued_;
    for_each_message(
        copy, [&](Count /*index*/, const cmd::Copy& part, ByteSpan in, ByteSpan /*out*/) {
          const Initiator::Reply got = memory.read(part.gpu.value, in, issued_);
          return host.write(
              part.host.value, in, got.done,
              {.content = got.content, .cargo = DmaKind::page, .secret = !got.ciphertext});
        });
    context().breakdown.add(Activity::link, start, finished_);
  }

  void execute(const cmd::Decrypt& copy) {
    const KeyAndIv key_and_iv = prepare(copy, Direction::h2d);
    const Time start = issued_;
    Time arrived = start;
    Time opened = start;
    for_each_message(copy, [&](Count index, const cmd::Copy& part, ByteSpan in, ByteSpan out) {
      Tag trailer;
      const Initiator::Reply got = fetch(part.host, in, DmaKind::page);
      arrived = std::max(
          got.done, fetch(copy.trailers + trailer_size * index, trailer, DmaKind::trailer).done);
      aes_.open(key_and_iv.key, envelope_of(key_and_iv, part.address, got.content), in, trailer,
                out, arrived);
      opened = through_pipeline(part.size, arrived);
      return memory.write(part.gpu.value, out, opened, {.content = got.content});
    });
    context().breakdown.add(Activity::link, start, arrived);
    context().breakdown.add(Activity::gpu_crypto, arrived, opened);
  }

  void execute(const cmd::Encrypt& copy) {
    const KeyAndIv key_and_iv = prepare(copy, Direction::d2h);
    const Time start = issued_;
    Time first_sealed = start;
    for_each_message(copy, [&](Count index, const cmd::Copy& part, ByteSpan in, ByteSpan out) {
      const Initiator::Reply got = memory.read(part.gpu.value, in, issued_);
      const Tag trailer = aes_.seal(
          key_and_iv.key, envelope_of(key_and_iv, part.address, got.content), in, out, got.done);
      const Time sealed = through_pipeline(part.size, got.done);
      first_sealed = index == 0 ? sealed : first_sealed;
      const Time sent = host.write(part.host.value, out, sealed,
                                   {.content = got.content, .cargo = DmaKind::page});
      return std::max(sent, host.write((copy.trailers + trailer_size * index).value, trailer,
                                       sealed, {.cargo = DmaKind::trailer}));
    });
    context().breakdown.add(Activity::gpu_crypto, start, aes_timed_ ? first_sealed : start);
    context().breakdown.add(Activity::link, first_sealed, finished_);
  }

  void execute(const cmd::SkipIvs& skip) {
    consume_ivs(keys.current(Purpose::page, Direction::h2d, channel_), skip.count);
  }

  void execute(const cmd::Zero& zero) {
    for_each_page(zero.pages, [&](Count page) {
      return memory.write(zero.gpu.page(page).value, zero_page, issued_,
                          {.content = Content::zeros});
    });
  }

  void execute(const cmd::WriteEntries& entries) {
    std::array<std::uint64_t, pages_per_block> words; // NOLINT(*-member-init): filled as needed
    if (entries.count == 0 || entries.count > words.size()) {
      device_error(name(), "WRITE_ENTRIES takes 1 to 512 words", entries.gpu.value);
    }
    for (Count i = 0; i < entries.count; ++i) {
      words[i] = entries.first + i * entries.step;
    }
    issued_ = finished_ = memory.write(
        entries.gpu.value, std::as_bytes(std::span{words}.first(entries.count)), issued_);
  }

  template <class Other>
  void execute(const Other& /*command*/) {
    device_error(name(), "a copy engine cannot run " + std::string{Other::info.name});
  }

  /// `move` returns when its page is done. A page starts when one a window earlier is done.
  template <class Move>
  void for_each_page(Count pages, Move move) {
    if (pages > pages_per_block) {
      device_error(name(), "a command moves at most 512 pages");
    }
    for (Count page = 0; page < pages; ++page) {
      Time& slot = in_flight_[next_slot_];
      next_slot_ = next_slot_ + 1 == in_flight_.size() ? 0 : next_slot_ + 1;
      issued_ = std::max(issued_, slot);
      slot = move(page);
      finished_ = std::max(finished_, slot);
    }
  }

  /// `move` also gets a buffer for the message as it is read, and one for it as it is written.
  template <class Move>
  void for_each_message(const cmd::Copy& copy, Move move) {
    for_each_page(pages_of(copy), [&](Count index) {
      const cmd::Copy part = copy.message(index);
      return move(index, part, ByteSpan{in_}.first(part.size.value),
                  ByteSpan{out_}.first(part.size.value));
    });
  }

  /// Past 512 if the size is absurd.
  static Count pages_of(const cmd::Copy& copy) {
    return copy.size == 0_B || copy.size > block_size
               ? divide_up(std::min(copy.size, 1_GiB), page_size)
               : copy.messages();
  }

  Initiator::Reply fetch(HostAddr address, ByteSpan into, DmaKind dma_kind) {
    return host.read(address.value, into, issued_, {.cargo = dma_kind});
  }

  Time through_pipeline(Bytes size, Time at) {
    return aes_timed_ ? pipeline_.book(at, size / aes_rate_) + aes_latency_ : at;
  }

  KeyAndIv prepare(const cmd::SealedCopy& copy, Direction direction) {
    if (copy.iv == cmd::channel_counter) {
      return {keys.current(Purpose::page, direction, channel_), std::nullopt};
    }
    if (copy.iv >= iv_bank_entries ||
        page_in_block(copy.address) + pages_of(copy) > pages_per_block) {
      device_error(name(), "an IV Bank transfer needs a 19-bit ID and pages of one block",
                   copy.address.value);
    }
    IvRequest request{static_cast<BlockId>(copy.iv),
                      direction == Direction::h2d ? pages_of(copy) : 0};
    issued_ = ivs.call(request, issued_);
    if (request.entry.rotate) {
      device_error(name(), "the block's RV has overflowed, and the keys have not been rotated",
                   copy.address.value);
    }
    return {keys.current(Purpose::bank_page, direction), request.entry};
  }

  /// `address` is the AAD, so it must outlive the envelope.
  Envelope envelope_of(const KeyAndIv& key_and_iv, const VirtAddr& address, Content content) {
    if (const std::optional<IvEntry>& entry = key_and_iv.entry) {
      return {entry->nonce(page_in_block(address)),
              bytes_of(address),
              channel_,
              address,
              entry->id,
              content};
    }
    return {key_and_iv.key.nonce(consume_ivs(key_and_iv.key, 1)),
            {},
            channel_,
            address,
            std::nullopt,
            content};
  }

  /// Returns the counter.
  Count consume_ivs(const SessionKey& key, Count messages) {
    Counter& counter = counters_.at(static_cast<std::size_t>(key.id.direction));
    if (counter.generation != key.id.generation) {
      counter = {key.id.generation, 0};
    }
    if (messages > page_counter_limit - counter.messages) {
      device_error(name(), "the channel's counter is spent, and its keys have not been rotated");
    }
    return counter.messages += messages;
  }

  AesUnit aes_;
  bool aes_timed_;
  Rate aes_rate_;
  Time aes_latency_;
  Occupancy pipeline_;
  std::vector<Time> in_flight_;
  std::size_t next_slot_ = 0;
  std::array<Counter, 2> counters_{};

  // Of the command in progress.
  unsigned channel_ = 0;
  Time issued_{};
  Time finished_{};
  PageBuffer in_{};
  PageBuffer out_{};
};

const Registered aes_copy_engine_registered = copy_engine_seam.add<AesCopyEngine>(
    aes_gcm, "DMA through a pipelined AES-GCM unit, under counter IVs or the IV Bank.");

} // namespace
} // namespace laegis

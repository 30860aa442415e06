#include "models/gpu/copy/copy_engine.h"
#include "models/gpu/copy/page_window.h"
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
        window_(context.config[window], context.warnings) {}

  Bytes largest_unit() const override { return block_size; }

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
    unit_ = request.unit;
    in_.resize(unit_.value);
    out_.resize(unit_.value);
    issued_ = finished_ = at;
    std::visit([this](const auto& command) { execute(command); }, request.command);
    request.finished = finished_;
    context().probes.span({name(), cmd::info_of(request.command).name, at, finished_});
    return issued_;
  }

  void execute(const cmd::CopyToGpu& copy) {
    const Time start = issued_;
    for_each_page(copy, [&](Count /*index*/, const cmd::Copy& page) {
      const ByteSpan bytes = part_of(in_, page, page);
      const Initiator::Reply got = fetch(page.host, bytes, DmaKind::page);
      return memory.write(page.gpu.value, bytes, got.done, {.content = got.content});
    });
    context().breakdown.add(Activity::link, start, finished_);
  }

  void execute(const cmd::CopyToHost& copy) {
    const Time start = issued_;
    for_each_page(copy, [&](Count /*index*/, const cmd::Copy& page) {
      const ByteSpan bytes = part_of(in_, page, page);
      const Initiator::Reply got = memory.read(page.gpu.value, bytes, issued_);
      return host.write(
          page.host.value, bytes, got.done,
          {.content = got.content, .cargo = DmaKind::page, .secret = !got.ciphertext});
    });
    context().breakdown.add(Activity::link, start, finished_);
  }

  // A message's pages pass the pipeline as they come, and wait in the engine for its tag.
  void execute(const cmd::Decrypt& copy) {
    const KeyAndIv key_and_iv = prepare(copy, Direction::h2d);
    const Time start = issued_;
    Time arrived = start;
    Time opened = start;
    for_each_message(copy, [&](const cmd::Copy& message, HostAddr trailer_place) {
      Content content{};
      for_each_page(message, [&](Count index, const cmd::Copy& page) {
        const Initiator::Reply got = fetch(page.host, part_of(in_, message, page), DmaKind::page);
        content = index == 0 ? got.content : merged(content, got.content);
        arrived = got.done;
        if (ends(message, page)) {
          Tag trailer;
          arrived = std::max(arrived, fetch(trailer_place, trailer, DmaKind::trailer).done);
          aes_.open(key_and_iv.key, envelope_of(key_and_iv, message.address, content),
                    part_of(in_, message, message), trailer, part_of(out_, message, message),
                    arrived);
        }
        opened = std::max(index == 0 ? Time{} : opened, through_pipeline(page.size, arrived));
        return ends(message, page) ? store(message, content, opened) : opened;
      });
    });
    context().breakdown.add(Activity::link, start, arrived);
    context().breakdown.add(Activity::gpu_crypto, arrived, opened);
  }

  // Each page leaves as it comes out of the pipeline, and the trailer follows the last.
  void execute(const cmd::Encrypt& copy) {
    const KeyAndIv key_and_iv = prepare(copy, Direction::d2h);
    const Time start = issued_;
    std::optional<Time> first_sealed;
    for_each_message(copy, [&](const cmd::Copy& message, HostAddr trailer_place) {
      Content content{};
      for_each_page(message, [&](Count index, const cmd::Copy& page) {
        const Initiator::Reply got =
            memory.read(page.gpu.value, part_of(in_, message, page), issued_);
        content = index == 0 ? got.content : merged(content, got.content);
        const Time sealed = sealed_.at(index) = through_pipeline(page.size, got.done);
        first_sealed = first_sealed.value_or(sealed);
        if (!ends(message, page)) {
          return sealed;
        }
        const Tag trailer =
            aes_.seal(key_and_iv.key, envelope_of(key_and_iv, message.address, content),
                      part_of(in_, message, message), part_of(out_, message, message), got.done);
        const Time sent = send(message, content);
        return std::max(
            sent, host.write(trailer_place.value, trailer, sealed, {.cargo = DmaKind::trailer}));
      });
    });
    context().breakdown.add(Activity::gpu_crypto, start,
                            aes_timed_ ? first_sealed.value_or(start) : start);
    context().breakdown.add(Activity::link, first_sealed.value_or(start), finished_);
  }

  Time store(const cmd::Copy& message, Content content, Time at) {
    Time done = at;
    for (Count index = 0; index < message.messages(); ++index) {
      const cmd::Copy page = message.message(index);
      done = std::max(done, memory.write(page.gpu.value, part_of(out_, message, page), at,
                                         {.content = content}));
    }
    return done;
  }

  Time send(const cmd::Copy& message, Content content) {
    Time done{};
    for (Count index = 0; index < message.messages(); ++index) {
      const cmd::Copy page = message.message(index);
      done =
          std::max(done, host.write(page.host.value, part_of(out_, message, page), sealed_[index],
                                    {.content = content, .cargo = DmaKind::page}));
    }
    return done;
  }

  void execute(const cmd::SkipIvs& skip) {
    consume_ivs(keys.current(Purpose::page, Direction::h2d, channel_), skip.count);
  }

  void execute(const cmd::Zero& zero) {
    for (Count page = 0; page < checked(zero.pages); ++page) {
      window_.admit(issued_, finished_, [&] {
        return memory.write(zero.gpu.page(page).value, zero_page, issued_,
                            {.content = Content::zeros});
      });
    }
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

  /// `move(index, page)` returns when its page is done.
  template <class Move>
  void for_each_page(const cmd::Copy& copy, Move move) {
    for (Count index = 0, pages = checked(pages_of(copy)); index < pages; ++index) {
      window_.admit(issued_, finished_, [&] { return move(index, copy.message(index)); });
    }
  }

  template <class Move>
  void for_each_message(const cmd::SealedCopy& copy, Move move) {
    const Count messages = checked(pages_of(copy)) > 0 ? copy.messages(unit_) : 0;
    for (Count index = 0; index < messages; ++index) {
      move(copy.message(index, unit_), copy.trailers + trailer_size * index);
    }
  }

  Count checked(Count pages) const {
    if (pages > pages_per_block) {
      device_error(name(), "a command moves at most 512 pages");
    }
    return pages;
  }

  /// Where `part` lies in a buffer that holds `message`.
  static ByteSpan part_of(ByteSpan buffer, const cmd::Copy& message, const cmd::Copy& part) {
    return buffer.subspan((part.address - message.address).value, part.size.value);
  }

  static bool ends(const cmd::Copy& message, const cmd::Copy& page) {
    return page.address + page.size == message.address + message.size;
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
  PageWindow window_;
  std::array<Counter, 2> counters_{};

  // Of the command in progress.
  unsigned channel_ = 0;
  Time issued_{};
  Time finished_{};
  Bytes unit_;
  std::vector<std::byte> in_; // a message as it is read
  std::vector<std::byte> out_;
  std::array<Time, pages_per_block> sealed_{}; // when each of its pages leaves the pipeline
};

const Registered aes_copy_engine_registered = copy_engine_seam.add<AesCopyEngine>(
    aes_gcm, "DMA through a pipelined AES-GCM unit, under counter IVs or the IV Bank.");

} // namespace
} // namespace laegis

// A second implementation of each of the GPU's seams, from its header and the ABI alone.
#include "models/abi/page_table.h"
#include "models/gpu/copy/copy_engine.h"
#include "models/gpu/copy/iv_store.h"
#include "models/gpu/gpu_parameters.h"
#include "models/gpu/interrupt.h"
#include "models/gpu/mmu/fault_buffer.h"
#include "models/gpu/mmu/gmmu.h"
#include "models/gpu/sm/sm_array.h"
#include "models/sim/aes_unit.h"

#include <mutex>
#include <set>

namespace laegis {
namespace {

/// Runs one block after another, and one page of an access at a time.
class SerialSm : public SmArray {
public:
  SerialSm(const sc_core::sc_module_name& name, Context& context)
      : SmArray(name, context), uses_(context.stats.counter("gpu.sm.second_uses")) {}

private:
  Time execute_command(const CommandRequest& request, Time /*at*/) override {
    if (const auto* launch = std::get_if<cmd::Launch>(&request.command)) {
      const Kernel kernel = context().kernels.take(launch->kernel);
      for (Count index = 0; index < kernel.blocks; ++index) {
        run(kernel, index);
      }
    } else if (const auto* cancel = std::get_if<cmd::Cancel>(&request.command)) {
      device_error(name(), "the kernel was cancelled", cancel->address.value);
    } else if (std::holds_alternative<cmd::Replay>(request.command)) {
      ++replays_;
      replayed_.notify();
    } else {
      const std::scoped_lock drained{accessing_};
    }
    return global_time();
  }

  void run(const Kernel& kernel, Count index) {
    Block block;
    block.start(index);
    const BlockTask task = kernel.body(block);
    for (task.resume(); !task.done(); task.resume()) {
      catch_up_to(global_time() + times(Time{10}, block.take_operations()));
      for (const Access& access : std::exchange(block.accesses(), {})) {
        for (Count row = 0; row < access.rows; ++row) {
          move_row(access, row);
        }
      }
    }
    ++uses_;
  }

  void move_row(const Access& access, Count row) {
    for (Bytes done; done < access.row_size;) {
      const VirtAddr address = access.row(row) + done;
      const Bytes size = std::min(access.row_size - done, page_size - address.offset_in(page_size));
      std::byte* data =
          access.buffer != nullptr ? access.buffer + (access.row_size * row + done).value : nullptr;
      const Count replays = replays_;
      if (const std::optional<Time> end = try_to_move(access, address, size, data)) {
        catch_up_to(*end);
        done += size;
        ++context().progress;
      } else if (replays == replays_) {
        wait(replayed_);
      }
    }
  }

  std::optional<Time> try_to_move(const Access& access, VirtAddr address, Bytes size,
                                  std::byte* data) {
    const std::scoped_lock lock{accessing_};
    Translation request{address, access.type, 0};
    const Time translated = mmu.call(request, global_time());
    const Translation::Mapping& mapping = request.mapping;
    if (!mapping.covers(address)) {
      return std::nullopt;
    }
    const Extent extent{(mapping.frame + (address - mapping.base)).value, size, data};
    MemoryAccess part{access, {&extent, 1}};
    return memory.call(part, translated);
  }

  Count& uses_;
  Count replays_ = 0;
  sc_core::sc_event replayed_;
  sc_core::sc_mutex accessing_;
};

/// Has no TLB: it walks the tables for every access.
class WalkingGmmu : public Gmmu {
public:
  WalkingGmmu(const sc_core::sc_module_name& name, Context& context)
      : Gmmu(name, context), uses_(context.stats.counter("gpu.gmmu.second_uses")) {
    registers.add(
        reg::page_directory, [this] { return root_.value; },
        [this](std::uint64_t value) { root_ = GpuAddr{value}; });
  }

private:
  Time translate(Translation& request, Time at) override {
    ++uses_;
    const auto [pte, size] = walk(request.address, at);
    const bool valid = mmu::valid.get(pte) != 0;
    const VirtAddr page = request.address.align_down(page_size);
    if (valid && (request.access == AccessType::read || mmu::read_only.get(pte) == 0)) {
      request.mapping = {page.align_down(size), size, GpuAddr{pte & mmu::frame.mask()}};
    } else if (raised_.emplace(page, request.access).second) {
      FaultEntry fault{page, request.access, valid ? FaultType::read_only : FaultType::pte,
                       request.sm, at};
      faults.call(fault, at);
    }
    return at;
  }

  Time execute_command(const CommandRequest& request, Time at) override {
    if (std::holds_alternative<cmd::Replay>(request.command)) {
      raised_.clear();
    }
    return at;
  }

  /// The PTE, and the size of its page.
  std::pair<std::uint64_t, Bytes> walk(VirtAddr address, Time& at) {
    const auto read = [&](std::optional<GpuAddr> table, Count index) {
      std::uint64_t word = 0;
      if (table) {
        at =
            memory.read((*table + mmu::entry_size * index).value, writable_bytes_of(word), at).done;
      }
      return word;
    };
    std::optional<GpuAddr> table = root_;
    for (const BitField level : mmu::upper_levels) {
      table = mmu::table_of(read(table, level.get(address.value)));
    }
    const Count pde0 = 2 * mmu::pde0_index.get(address.value);
    const std::uint64_t low = read(table, pde0);
    if (mmu::valid.get(low) != 0) {
      return {low, block_size};
    }
    const std::uint64_t big =
        read(mmu::table_of(low, mmu::big_table_address), mmu::big_index.get(address.value));
    if (mmu::valid.get(big) != 0) {
      return {big, big_page_size};
    }
    return {read(mmu::table_of(read(table, pde0 + 1)), mmu::small_index.get(address.value)),
            page_size};
  }

  Count& uses_;
  GpuAddr root_;
  std::set<std::pair<VirtAddr, AccessType>> raised_;
};

/// A ring of a fixed, odd size, whose entries take 1 us to form.
class ShortRing : public FaultBuffer {
public:
  ShortRing(const sc_core::sc_module_name& name, Context& context)
      : FaultBuffer(name, context), aes_(this->name(), context),
        written_(context.stats.counter("gpu.fault_buffer.second_uses")) {
    registers.add(
        reg::fault_ring, [this] { return ring_.value; },
        [this](std::uint64_t value) { ring_ = HostAddr{value}; });
    registers.add_constant(reg::fault_ring_size, slots);
    registers.add(reg::fault_put,
                  [this] { return written_ % slots | reg::fault_overflow.put(overflow_); });
    registers.add(
        reg::fault_get, [this] { return get_; },
        [this](std::uint64_t value) {
          get_ = reg::fault_index.get(value);
          overflow_ = overflow_ && reg::fault_overflow.get(value) == 0;
        });
    registers.add(reg::fault_arm, {}, [this](std::uint64_t value) {
      armed_ = value != 0;
      interrupt(global_time());
    });
  }

private:
  static constexpr Count slots = 61;

  Time record(const FaultEntry& fault, Time at) override {
    overflow_ = overflow_ || (written_ + 1) % slots == get_;
    if (!overflow_) {
      FaultSlot slot{.entry = fault.pack(), .valid = 1};
      if (context().config[gpu_confidential]) {
        SessionKey& key = keys.current(Purpose::fault, Direction::d2h);
        const ByteSpan entry = writable_bytes_of(slot.entry);
        slot.tag =
            aes_.seal(key, {key.nonce(written_ + 1), bytes_of(slot.valid)}, entry, entry, at);
      }
      host.write((ring_ + fault_slot_size * (written_ % slots)).value, bytes_of(slot), at + 1us,
                 {.cargo = DmaKind::fault});
      ++written_;
      interrupt(at + 1us);
    }
    return at;
  }

  void interrupt(Time at) {
    if (written_ % slots != get_ && std::exchange(armed_, false)) {
      send_interrupt(host, fault_vector, at);
    }
  }

  AesUnit aes_;
  Count& written_;
  HostAddr ring_;
  Count get_ = 0;
  bool overflow_ = false;
  bool armed_ = false;
};

const Model second_engine = copy_engine_seam.model("second");
const Choice engine_flaw{
    second_engine, "gpu.copy_engine.flaw", {"none", "ignores-tags"}, "The mistake."};

/// Finishes each page before it starts the next.
class SerialEngine : public CopyEngine {
public:
  SerialEngine(const sc_core::sc_module_name& name, Context& context)
      : CopyEngine(name, context), aes_(this->name(), context),
        uses_(context.stats.counter("gpu.copy_engine.second_uses")) {}

private:
  Time execute_command(CommandRequest& request, Time at) override {
    ++uses_;
    channel_ = request.channel;
    now_ = at;
    std::visit([this](const auto& command) { execute(command); }, request.command);
    return now_;
  }

  template <class Command>
  void execute(const Command& command) {
    if constexpr (requires { command.messages(); }) {
      for (Count index = 0; index < command.messages(); ++index) {
        const cmd::Copy part = command.message(index);
        in_.resize(part.size.value);
        out_.resize(part.size.value);
        move(command, part, index);
      }
    } else {
      device_error(name(), "this is no command for a copy engine");
    }
  }

  void execute(const cmd::WriteEntries& entries) {
    std::vector<std::uint64_t> words;
    while (words.size() < entries.count) {
      words.push_back(entries.first + words.size() * entries.step);
    }
    now_ = memory.write(entries.gpu.value, std::as_bytes(std::span{words}), now_);
  }

  void execute(const cmd::Zero& zero) {
    for (Count page = 0; page < zero.pages; ++page) {
      now_ = memory.write(zero.gpu.page(page).value, zero_page, now_, {.content = Content::zeros});
    }
  }

  void move(const cmd::CopyToGpu& /*copy*/, const cmd::Copy& part, Count /*index*/) {
    const Content content = read(host, part.host.value, in_, DmaKind::page);
    now_ = memory.write(part.gpu.value, in_, now_, {.content = content});
  }

  void move(const cmd::CopyToHost& /*copy*/, const cmd::Copy& part, Count /*index*/) {
    const Content content = read(memory, part.gpu.value, in_, DmaKind::page);
    now_ = host.write(part.host.value, in_, now_,
                      {.content = content, .cargo = DmaKind::page, .secret = true});
  }

  void move(const cmd::Decrypt& copy, const cmd::Copy& part, Count index) {
    Tag trailer;
    const Content content = read(host, part.host.value, in_, DmaKind::page);
    read(host, copy.trailers.value + sizeof trailer * index, trailer, DmaKind::trailer);
    const auto [key, envelope] = protect(copy, index, Direction::h2d, content);
    if (context().config[engine_flaw] == "ignores-tags" && content != Content::elided) {
      std::ignore = key.gcm.decrypt(envelope.nonce, envelope.aad, in_, out_);
    } else {
      aes_.open(key, envelope, in_, trailer, out_, now_);
    }
    now_ = memory.write(part.gpu.value, out_, now_, {.content = content});
  }

  void move(const cmd::Encrypt& copy, const cmd::Copy& part, Count index) {
    const Content content = read(memory, part.gpu.value, in_, DmaKind::page);
    const auto [key, envelope] = protect(copy, index, Direction::d2h, content);
    const Tag trailer = aes_.seal(key, envelope, in_, out_, now_);
    now_ = host.write(part.host.value, out_, now_, {.content = content, .cargo = DmaKind::page});
    now_ = host.write(copy.trailers.value + sizeof trailer * index, trailer, now_,
                      {.cargo = DmaKind::trailer});
  }

  Content read(Initiator& from, std::uint64_t address, ByteSpan into, DmaKind dma_kind) {
    const Initiator::Reply reply = from.read(address, into, now_, {.cargo = dma_kind});
    now_ = reply.done;
    return reply.content;
  }

  std::pair<SessionKey&, Envelope> protect(const cmd::SealedCopy& copy, Count index,
                                           Direction direction, Content content) {
    address_ = copy.message(index).address;
    if (copy.iv == cmd::channel_counter) {
      SessionKey& key = keys.current(Purpose::page, direction, channel_);
      return {key, {key.nonce(++sent_[key.id]), {}, channel_, address_, std::nullopt, content}};
    }
    IvRequest request{static_cast<BlockId>(copy.iv), direction == Direction::h2d ? 1U : 0U};
    now_ = ivs.call(request, now_);
    return {keys.current(Purpose::bank_page, direction),
            {request.entry.nonce(page_in_block(address_)), bytes_of(address_), channel_, address_,
             request.id, content}};
  }

  AesUnit aes_;
  Count& uses_;
  std::map<KeyId, Count> sent_;
  unsigned channel_ = 0;
  Time now_{};
  VirtAddr address_;
  std::vector<std::byte> in_;
  std::vector<std::byte> out_;
};

const Model second_store = iv_store_seam.model("second");
const Param<Count> headroom{
    second_store, "gpu.iv_store.headroom", "0", {"0", "1000"}, "What IV_HEADROOM reads as."};

/// Keeps every entry on the chip, and so takes no HBM.
class OnChipIvs : public IvStore {
public:
  OnChipIvs(const sc_core::sc_module_name& name, Context& context)
      : IvStore(name, context), uses_(context.stats.counter("gpu.iv_store.second_uses")) {
    registers.add_constant(reg::iv_bank_size, 0);
    registers.add_constant(reg::iv_headroom, context.config[headroom]);
  }

private:
  Time look_up(IvRequest& request, Time at) override {
    ++uses_;
    entry_of(request.id).count_pages(request.arriving_pages);
    request.entry = entry_of(request.id);
    return at + 2ns;
  }

  Time execute_command(const CommandRequest& request, Time at) override {
    if (const auto* advance = std::get_if<cmd::AdvanceIv>(&request.command)) {
      entry_of(static_cast<BlockId>(advance->id)).advance();
    } else {
      entries_.clear();
    }
    return at + 2ns;
  }

  IvEntry& entry_of(BlockId id) {
    if (!entries_.contains(id)) {
      const Key& seed = keys.current(Purpose::bank_seed, Direction::h2d).material.key;
      entries_[id] = IvEntry::first(seed, id, context().config[headroom]);
    }
    return entries_[id];
  }

  Count& uses_;
  std::map<BlockId, IvEntry> entries_;
};

[[maybe_unused]] const std::array registered{
    sm_seam.add<SerialSm>(sm_seam.model("second"), "One block at a time."),
    gmmu_seam.add<WalkingGmmu>(gmmu_seam.model("second"), "No TLB."),
    fault_buffer_seam.add<ShortRing>(fault_buffer_seam.model("second"), "A short, slow ring."),
    copy_engine_seam.add<SerialEngine>(second_engine, "One page at a time."),
    iv_store_seam.add<OnChipIvs>(second_store, "Every entry is on the chip.")};

} // namespace
} // namespace laegis

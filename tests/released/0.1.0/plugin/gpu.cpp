// A model for each seam of the GPU's units, as release 0.1.0 spelled them.
#include "models/abi/page_table.h"
#include "models/gpu/copy_engine.h"
#include "models/gpu/fault_buffer.h"
#include "models/gpu/gmmu.h"
#include "models/gpu/hbm_encryption.h"
#include "models/gpu/interrupt.h"
#include "models/gpu/iv_store.h"
#include "models/gpu/sm_array.h"
#include "used.h"

#include <mutex>

namespace {

using namespace laegis;
using Name = sc_core::sc_module_name;

/// Runs one block after another, and one page of an access at a time.
class OldSm : public SmArray {
public:
  using SmArray::SmArray;

private:
  Time obey(const Order& order, Time /*at*/) override {
    if (const auto* launch = std::get_if<cmd::Launch>(&order.command)) {
      const Kernel kernel = context().kernels.take(launch->kernel);
      for (Count index = 0; index < kernel.blocks; ++index) {
        run(kernel, index);
      }
    } else if (std::holds_alternative<cmd::Replay>(order.command)) {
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
    used("gpu.sm");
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

  Count replays_ = 0;
  sc_core::sc_event replayed_;
  sc_core::sc_mutex accessing_;
};

/// Has no TLB: it walks the tables for every access.
class OldGmmu : public Gmmu {
public:
  OldGmmu(const Name& name, Context& context) : Gmmu(name, context) {
    registers.add(
        reg::page_directory, [this] { return root_.value; },
        [this](std::uint64_t value) { root_ = GpuAddr{value}; });
  }

private:
  Time translate(Translation& request, Time at) override {
    used("gpu.gmmu");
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

  Time obey(const Order& order, Time at) override {
    if (std::holds_alternative<cmd::Replay>(order.command)) {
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

  GpuAddr root_;
  std::set<std::pair<VirtAddr, AccessType>> raised_;
};

/// Seals nothing, and never fills: the SMs above wait for each fault.
class OldFaultBuffer : public FaultBuffer {
public:
  OldFaultBuffer(const Name& name, Context& context) : FaultBuffer(name, context) {
    registers.add(
        reg::fault_ring, [this] { return ring_.value; },
        [this](std::uint64_t value) { ring_ = HostAddr{value}; });
    registers.add_constant(reg::fault_ring_size, slots);
    registers.add(reg::fault_put, [this] { return put_; });
    registers.add(
        reg::fault_get, [this] { return get_; },
        [this](std::uint64_t value) { get_ = reg::fault_index.get(value); });
    registers.add(reg::fault_arm, {}, [this](std::uint64_t value) {
      armed_ = value != 0;
      interrupt(global_time());
    });
  }

private:
  static constexpr Count slots = 64;

  Time record(const FaultEntry& fault, Time at) override {
    used("gpu.fault_buffer");
    const FaultSlot slot{.entry = fault.pack(), .valid = 1};
    host.write((ring_ + fault_slot_size * put_).value, bytes_of(slot), at, {.cargo = Cargo::fault});
    put_ = (put_ + 1) % slots;
    interrupt(at);
    return at;
  }

  void interrupt(Time at) {
    if (put_ != get_ && std::exchange(armed_, false)) {
      send_interrupt(host, fault_vector, at);
    }
  }

  HostAddr ring_;
  Count put_ = 0;
  Count get_ = 0;
  bool armed_ = false;
};

/// Copies in clear only.
class OldCopyEngine : public CopyEngine {
public:
  using CopyEngine::CopyEngine;

private:
  Time obey(Order& order, Time at) override {
    used("gpu.copy_engine");
    if (const auto* in = std::get_if<cmd::CopyToGpu>(&order.command)) {
      return move(host, in->host.value, memory, in->gpu.value, in->size, at);
    }
    if (const auto* out = std::get_if<cmd::CopyToHost>(&order.command)) {
      return move(memory, out->gpu.value, host, out->host.value, out->size, at);
    }
    if (const auto* zero = std::get_if<cmd::Zero>(&order.command)) {
      for (Count page = 0; page < zero->pages; ++page) {
        at = memory.write(zero->gpu.page(page).value, zero_page, at, {.content = Content::zeros});
      }
      return at;
    }
    const auto& entries = std::get<cmd::WriteEntries>(order.command);
    for (Count i = 0; i < entries.count; ++i) {
      const std::uint64_t entry = entries.first + i * entries.step;
      at = memory.write((entries.gpu + mmu::entry_size * i).value, bytes_of(entry), at);
    }
    return at;
  }

  static Time move(Initiator& from, Count source, Initiator& to, Count target, Bytes size,
                   Time at) {
    PageBuffer page;
    for (Count done = 0; done < size.value; done += page.size()) {
      at = from.read(source + done, page, at, {.cargo = Cargo::page}).done;
      at = to.write(target + done, page, at, {.cargo = Cargo::page});
    }
    return at;
  }
};

/// Keeps every entry on the chip.
class OldIvStore : public IvStore {
public:
  OldIvStore(const Name& name, Context& context) : IvStore(name, context) {
    registers.add_constant(reg::iv_bank_size, 0);
    registers.add_constant(reg::iv_headroom, 0);
  }

private:
  Time look_up(IvRequest& request, Time at) override {
    used("gpu.iv_store");
    entry_of(request.id).count_pages(request.arriving_pages);
    request.entry = entry_of(request.id);
    return at;
  }

  Time obey(const Order& order, Time at) override {
    entry_of(static_cast<BlockId>(std::get<cmd::AdvanceIv>(order.command).id)).advance();
    return at;
  }

  IvEntry& entry_of(BlockId id) {
    const Key& seed = keys.current(Purpose::bank_seed, Direction::h2d).material.key;
    return entries_.try_emplace(id, IvEntry::first(seed, id, 0)).first->second;
  }

  std::map<BlockId, IvEntry> entries_;
};

/// Enciphers nothing.
class OldHbmEncryption : public HbmEncryption {
public:
  OldHbmEncryption(const Name& name, Context& context, Memory& hbm)
      : HbmEncryption(name, context, hbm), hbm_(hbm.port()) {}

  TargetPort& port() override { return hbm_; }

private:
  Time serve(MemoryAccess& request, Time at) override {
    used("gpu.memory_encryption");
    return memory.transfer(request.extents, request.access.type, request.access.combine, at);
  }
  Time obey(const Order& /*order*/, Time at) override { return at; }

  TargetPort& hbm_;
};

[[maybe_unused]] const std::array registered{
    sm_seam.add<OldSm>(sm_seam.model("old"), "One block at a time."),
    gmmu_seam.add<OldGmmu>(gmmu_seam.model("old"), "No TLB."),
    fault_buffer_seam.add<OldFaultBuffer>(fault_buffer_seam.model("old"), "In clear."),
    copy_engine_seam.add<OldCopyEngine>(copy_engine_seam.model("old"), "In clear."),
    iv_store_seam.add<OldIvStore>(iv_store_seam.model("old"), "On the chip."),
    hbm_encryption_seam.add<OldHbmEncryption>(hbm_encryption_seam.model("old"), "None.")};

} // namespace

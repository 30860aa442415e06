#include "tests/firmware/fake/fake_gpu.h"

#include "models/abi/push.h"
#include "models/base/util/errors.h"

namespace laegis::test {
namespace {

constexpr Time command_time = 100ns;
constexpr Bytes bank_size = Bytes{sizeof(Word128)} * iv_bank_entries;
constexpr Bytes trailer_size{sizeof(Tag)};

void expect(bool condition, const char* otherwise) {
  if (!condition) {
    device_error("fake GPU", otherwise);
  }
}

} // namespace

FakeGpu::FakeGpu(FakeThreads& threads, FakeMemory<HostAddr>& host, Context& context,
                 Hardware hardware)
    : threads_(threads), host_(host), probes_(context.probes), hardware_(hardware),
      keys_(context.session_secret()), aes_("fake GPU", context) {
  for (unsigned index = 0; index <= hardware.copy_engines; ++index) {
    channels_.push_back({index});
    threads.spawn("channel", [this, index] { run(channels_[index]); });
  }
}

std::uint64_t FakeGpu::read(const Register& reg) const {
  switch (reg.offset) {
  case reg::confidential.offset: return hardware_.confidential ? 1 : 0;
  case reg::memory_size.offset: return hardware_.memory.value;
  case reg::copy_engines.offset: return hardware_.copy_engines;
  case reg::fault_ring.offset: return fault_ring_.value;
  case reg::fault_ring_size.offset: return hardware_.fault_slots;
  case reg::fault_put.offset:
    return faults_written_ % hardware_.fault_slots | reg::fault_overflow.put(overflow_ ? 1 : 0);
  case reg::iv_bank_size.offset: return bank_size.value;
  case reg::iv_headroom.offset: return hardware_.iv_headroom;
  default: device_error("fake GPU", "cannot read " + std::string{reg.name});
  }
}

void FakeGpu::write(const Register& reg, std::uint64_t value) {
  const auto channel = [&]() -> Channel& {
    return channels_.at(Bytes{reg.offset - reg::channel_base} / reg::channel_stride);
  };
  if (reg.name == reg::page_directory.name) {
    root_ = GpuAddr{value};
  } else if (reg.name == reg::fault_ring.name) {
    fault_ring_ = dma(HostAddr{value});
  } else if (reg.name == reg::fault_get.name) {
    fault_get_ = reg::fault_index.get(value);
    overflow_ = overflow_ && reg::fault_overflow.get(value) == 0;
  } else if (reg.name == reg::fault_arm.name) {
    armed_ = value != 0;
    interrupt_for_faults();
  } else if (reg.name == reg::channel_ring.name) {
    channel().ring = dma(HostAddr{value});
  } else {
    expect(reg.name == reg::channel_put.name, "the register cannot be written");
    ring_doorbell(channel(), value);
  }
}

void FakeGpu::raise(VirtAddr page, AccessType access) {
  overflow_ = overflow_ || (faults_written_ + 1) % hardware_.fault_slots == fault_get_;
  if (overflow_) {
    return;
  }
  const HostAddr place = fault_ring_ + fault_slot_size * (faults_written_ % hardware_.fault_slots);
  FaultSlot slot{.entry = FaultEntry{page, access}.pack(), .valid = 1};
  slot.tag = seal_control({Purpose::fault, Direction::d2h}, ++faults_written_, bytes_of(slot.valid),
                          writable_bytes_of(slot.entry));
  host_.write(place, bytes_of(slot));
  interrupt_for_faults();
}

void FakeGpu::access(std::vector<VirtAddr> pages, AccessType type,
                     const std::function<void(VirtAddr, GpuAddr)>& visit) {
  const auto attempt = [&](VirtAddr page) {
    const std::optional<Mapping> mapping = translate(page);
    if (!mapping || (type != AccessType::read && !mapping->writable)) {
      raise(page, type);
      return false;
    }
    visit(page, mapping->page);
    return true;
  };
  for (std::erase_if(pages, attempt); !pages.empty(); std::erase_if(pages, attempt)) {
    threads_.wait_until(changes_, "a replay", [this, seen = replays_] { return replays_ > seen; });
  }
}

std::optional<Mapping> FakeGpu::translate(VirtAddr address) {
  if (const auto cached = tlb_.find(address); cached != tlb_.end()) {
    return cached->second;
  }
  const std::optional<Mapping> mapping = walk(address);
  if (mapping) {
    tlb_.emplace(address, *mapping);
  }
  return mapping;
}

mmu::Pde0 FakeGpu::pde0(VirtAddr address) {
  std::optional<GpuAddr> table = root_;
  for (const BitField level : mmu::upper_levels) {
    table =
        mmu::table_of(hbm.get<std::uint64_t>(*table + mmu::entry_size * level.get(address.value)));
    expect(table.has_value(), "a page directory is missing");
  }
  return hbm.get<mmu::Pde0>(*table + mmu::pde0_size * mmu::pde0_index.get(address.value));
}

std::optional<Mapping> FakeGpu::walk(VirtAddr address) {
  const auto leaf = [&](std::uint64_t pte, Bytes size) -> std::optional<Mapping> {
    if (mmu::valid.get(pte) == 0) {
      return std::nullopt;
    }
    return Mapping{GpuAddr{pte & mmu::frame.mask()} + address.offset_in(size), size,
                   mmu::read_only.get(pte) == 0};
  };
  const auto entry = [&](std::optional<GpuAddr> table, BitField index) {
    return table ? hbm.get<std::uint64_t>(*table + mmu::entry_size * index.get(address.value)) : 0;
  };
  const auto [low, high] = pde0(address);
  if (const auto whole = leaf(low, block_size)) {
    return whole;
  }
  const auto big =
      leaf(entry(mmu::table_of(low, mmu::big_table_address), mmu::big_index), big_page_size);
  const auto small = leaf(entry(mmu::table_of(high), mmu::small_index), page_size);
  expect(!big || !small, "both leaf tables map a page");
  return big ? big : small;
}

IvEntry& FakeGpu::iv_entry(BlockId id) {
  if (!bank_.contains(id)) {
    const Key& seed = keys_[{Purpose::bank_seed, Direction::h2d, 0, bank_generation_}].material.key;
    bank_[id] = IvEntry::first(seed, id, hardware_.iv_headroom);
  }
  return bank_[id];
}

void FakeGpu::ring_doorbell(Channel& channel, Count put) {
  expect(put == channel.completed + channel.starts.size() + 1, "the doorbell skips a push");
  expect(put - channel.completed <= push::ring_slots, "a push overwrites one that is in flight");
  channel.starts.push_back(threads_.now() + channel.delay);
  threads_.wake(changes_);
}

void FakeGpu::run(Channel& channel) {
  for (Count number = 1;; ++number) {
    threads_.wait_until(changes_, "a push", [&] { return !channel.starts.empty(); });
    threads_.sleep(std::max(Time{}, channel.starts.front() - threads_.now()));
    for (const cmd::Command& command : fetch(channel, number)) {
      threads_.sleep(command_time);
      std::visit([&, this](const auto& fields) { this->execute(channel, fields); }, command);
      probes_.command({threads_.now(), channel.index, command});
      log_.push_back({command, threads_.now(), channel.index, number});
    }
    release(channel, number);
  }
}

std::vector<cmd::Command> FakeGpu::fetch(const Channel& channel, Count number) {
  const HostAddr slot = push::slot_of(channel.ring, number);
  const auto header = host_.get<push::Header>(slot + push::header_offset);
  std::vector<std::byte> bytes(std::min(header.size, push::max_size).value);
  host_.read(slot + push::commands_offset, bytes);
  if (hardware_.confidential) {
    SessionKey& key = keys_[{Purpose::command, Direction::h2d, channel.index}];
    const std::vector ciphertext = bytes;
    aes_.open(key, {key.nonce(number), bytes_of(header.size)}, ciphertext, header.tag, bytes,
              threads_.now());
  }
  return cmd::decode(bytes);
}

void FakeGpu::release(Channel& channel, Count number) {
  push::Semaphore semaphore{number, number};
  semaphore.tag = seal_control({Purpose::semaphore, Direction::d2h, channel.index}, number,
                               bytes_of(semaphore.push), writable_bytes_of(semaphore.payload));
  host_.write(push::slot_of(channel.ring, number), bytes_of(semaphore));
  channel.completed = number;
  channel.starts.pop_front();
  threads_.wake(changes_);
  interrupt(channel_vector(channel.index));
}

void FakeGpu::interrupt(unsigned vector) {
  ++vectors_[vector].arrived;
  threads_.wake(vectors_[vector].waiters);
}

void FakeGpu::interrupt_for_faults() {
  if (armed_ && faults_written_ % hardware_.fault_slots != fault_get_) {
    armed_ = false;
    interrupt(fault_vector);
  }
}

Tag FakeGpu::seal_control(KeyId key_id, Count number, ByteView aad, ByteSpan bytes) {
  if (!hardware_.confidential) {
    return {};
  }
  SessionKey& key = keys_[key_id];
  return aes_.seal(key, {key.nonce(number), aad}, bytes, bytes, threads_.now());
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::CopyToGpu& copy) {
  for (Count page = 0; page < copy.messages(); ++page) {
    hbm.write(usable(copy.gpu.page(page)), host_.get<PageBuffer>(dma(copy.host.page(page))));
  }
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::CopyToHost& copy) {
  for (Count page = 0; page < copy.messages(); ++page) {
    host_.write(dma(copy.host.page(page)), hbm.get<PageBuffer>(copy.gpu.page(page)));
  }
}

void FakeGpu::execute(Channel& channel, const cmd::Decrypt& copy) {
  for (Count page = 0; page < copy.messages(); ++page) {
    const VirtAddr address = copy.address.page(page);
    const auto [key, envelope] = protect(channel, Direction::h2d, copy.iv, address);
    PageBuffer plaintext;
    aes_.open(key, envelope, host_.get<PageBuffer>(dma(copy.host.page(page))),
              host_.get<Tag>(dma(copy.trailers + trailer_size * page)), plaintext, threads_.now());
    hbm.write(usable(copy.gpu.page(page)), plaintext);
  }
}

void FakeGpu::execute(Channel& channel, const cmd::Encrypt& copy) {
  for (Count page = 0; page < copy.messages(); ++page) {
    const VirtAddr address = copy.address.page(page);
    const auto [key, envelope] = protect(channel, Direction::d2h, copy.iv, address);
    PageBuffer ciphertext;
    const Tag trailer = aes_.seal(key, envelope, hbm.get<PageBuffer>(copy.gpu.page(page)),
                                  ciphertext, threads_.now());
    host_.write(dma(copy.host.page(page)), ciphertext);
    host_.write(dma(copy.trailers + trailer_size * page), trailer);
  }
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::Zero& zero) {
  for (Count page = 0; page < zero.pages; ++page) {
    hbm.write(usable(zero.gpu.page(page)), zero_page);
  }
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::WriteEntries& entries) {
  expect(entries.count >= 1 && entries.count <= 512, "WRITE_ENTRIES takes 1 to 512 words");
  for (Count i = 0; i < entries.count; ++i) {
    hbm.write(usable(entries.gpu + mmu::entry_size * i),
              bytes_of(entries.first + i * entries.step));
  }
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::InvalidateTlb& range) {
  tlb_.erase(tlb_.lower_bound(range.address), tlb_.lower_bound(range.address + range.size));
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::Replay& /*replay*/) {
  ++replays_;
  threads_.wake(changes_);
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::AdvanceIv& advance) {
  iv_entry(static_cast<BlockId>(advance.id)).advance();
}

void FakeGpu::execute(Channel& channel, const cmd::RotateChannelKeys& /*rotate*/) {
  ++channel.generation;
  channel.pages.clear();
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::RotateBankKeys& /*rotate*/) {
  expect(std::ranges::any_of(bank_, [](const auto& line) { return line.second.rotate; }),
         "the bank's keys rotate, but no entry has O and R set");
  ++bank_generation_;
  bank_.clear();
}

void FakeGpu::execute(Channel& /*channel*/, const cmd::Acquire& wanted) {
  threads_.wait_until(changes_, "another channel",
                      [&] { return channels_.at(wanted.channel).completed >= wanted.push; });
}

std::pair<SessionKey&, Envelope> FakeGpu::protect(Channel& channel, Direction direction,
                                                  std::uint64_t iv, const VirtAddr& address) {
  expect(channel.index < hardware_.copy_engines, "the channel has no copy engine");
  if (iv == cmd::channel_counter) {
    SessionKey& key = keys_[{Purpose::page, direction, channel.index, channel.generation}];
    return {key, {key.nonce(++channel.pages[direction]), {}, channel.index, address}};
  }
  const auto id = static_cast<BlockId>(iv);
  expect(pde0(address).id() == id, "the command's ID is not PDE0's");
  IvEntry& entry = iv_entry(id);
  expect(!entry.rotate, "RV has overflowed, and the keys have not been rotated");
  entry.count_pages(direction == Direction::h2d ? 1 : 0);
  return {keys_[{Purpose::bank_page, direction, 0, bank_generation_}],
          {entry.nonce(page_in_block(address)), bytes_of(address), channel.index, address, id}};
}

HostAddr FakeGpu::dma(HostAddr address) const {
  expect(!hardware_.confidential || address >= shared_base, "DMA reaches private memory");
  return address;
}

GpuAddr FakeGpu::usable(GpuAddr address) const {
  expect(address.value >= bank_size.value && address.value < hardware_.memory.value,
         "a write lands in the IV Bank or beyond HBM");
  return address;
}

} // namespace laegis::test

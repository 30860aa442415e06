#pragma once

#include "models/abi/page_table.h"
#include "models/sim/aes_unit.h"
#include "models/sim/context.h"
#include "tests/firmware/fake/fake_memory.h"
#include "tests/firmware/fake/fake_threads.h"

#include <deque>

namespace laegis::test {

struct Hardware {
  bool confidential = true;
  unsigned copy_engines = 2;
  Bytes memory = 1_GiB;
  Count fault_slots = 1024;
  Count iv_headroom = 0;
};

struct Mapping {
  GpuAddr page;
  Bytes size; // of the page that the tables map
  bool writable;
};

template <class Command>
struct Executed : Command {
  Time time;
  unsigned channel;
  Count push;
};

/// A GPU as the ABI describes it, with keys, counters and an IV Bank of its own. It enciphers for
/// real, so a wrong key, nonce or address ends the run, as does any other misuse that it can see.
class FakeGpu {
public:
  FakeGpu(FakeThreads& threads, FakeMemory<HostAddr>& host, Context& context, Hardware hardware);

  std::uint64_t read(const Register& reg) const;
  void write(const Register& reg, std::uint64_t value);
  Count interrupts(unsigned vector) { return vectors_[vector].arrived; }
  const WaitQueue& interrupted(unsigned vector) { return vectors_[vector].waiters; }

  /// Pushes submitted from now on stay in flight this long before they start.
  void delay(unsigned channel, Time duration) { channels_.at(channel).delay = duration; }
  void raise(VirtAddr page, AccessType access = AccessType::read);
  /// Visits each page as a kernel would: those not mapped fault, and try again after a replay.
  void access(std::vector<VirtAddr> pages, AccessType type,
              const std::function<void(VirtAddr, GpuAddr)>& visit);

  /// Through the TLB, so a missing invalidation shows.
  std::optional<Mapping> translate(VirtAddr address);
  HostAddr ring_of(unsigned channel) const { return channels_.at(channel).ring; }
  mmu::Pde0 pde0(VirtAddr address);
  IvEntry& iv_entry(BlockId id);

  /// The commands of one kind that have run, oldest first.
  template <class Command>
  std::vector<Executed<Command>> executed() const {
    std::vector<Executed<Command>> found;
    for (const Executed<cmd::Command>& each : log_) {
      if (const auto* command = std::get_if<Command>(&each)) {
        found.push_back({*command, each.time, each.channel, each.push});
      }
    }
    return found;
  }

  FakeMemory<GpuAddr> hbm{std::byte{0}};
  /// What every launch runs.
  std::function<void()> kernel = [] {};

private:
  struct Vector {
    Count arrived = 0;
    WaitQueue waiters;
  };
  struct Channel {
    unsigned index;
    HostAddr ring{};
    Count completed = 0;
    std::deque<Time> starts{}; // of the pushes that are not complete
    Time delay{};
    Count generation = 0;
    std::map<Direction, Count> pages{};
  };

  void ring_doorbell(Channel& channel, Count put);
  [[noreturn]] void run(Channel& channel);
  std::vector<cmd::Command> fetch(const Channel& channel, Count number);
  void release(Channel& channel, Count number);
  void interrupt(unsigned vector);
  void interrupt_for_faults();
  Tag seal_control(KeyId key_id, Count number, ByteView aad, ByteSpan bytes);

  void execute(Channel& channel, const cmd::CopyToGpu& copy);
  void execute(Channel& channel, const cmd::CopyToHost& copy);
  void execute(Channel& channel, const cmd::Decrypt& copy);
  void execute(Channel& channel, const cmd::Encrypt& copy);
  void execute(Channel& channel, const cmd::Zero& zero);
  void execute(Channel& channel, const cmd::WriteEntries& entries);
  void execute(Channel& channel, const cmd::InvalidateTlb& range);
  void execute(Channel& channel, const cmd::Replay& replay);
  void execute(Channel& /*channel*/, const cmd::Cancel& /*cancel*/) {}
  void execute(Channel& /*channel*/, const cmd::SetTweak& /*tweak*/) {}
  void execute(Channel& channel, const cmd::AdvanceIv& advance);
  static void execute(Channel& channel, const cmd::RotateChannelKeys& rotate);
  void execute(Channel& channel, const cmd::RotateBankKeys& rotate);
  void execute(Channel& channel, const cmd::Acquire& wanted);
  void execute(Channel& /*channel*/, const cmd::Launch& /*launch*/) const { kernel(); }
  static void execute(Channel& channel, const cmd::SkipIvs& skip) {
    channel.pages[Direction::h2d] += skip.count;
  }

  /// `address` is the AAD, so it must outlive the envelope.
  std::pair<SessionKey&, Envelope> protect(Channel& channel, Direction direction, std::uint64_t iv,
                                           const VirtAddr& address);
  std::optional<Mapping> walk(VirtAddr address);
  HostAddr dma(HostAddr address) const;
  GpuAddr usable(GpuAddr address) const;

  FakeThreads& threads_;
  FakeMemory<HostAddr>& host_;
  const Probes& probes_;
  Hardware hardware_;
  Keyring keys_;
  AesUnit aes_;
  WaitQueue changes_;
  std::map<unsigned, Vector> vectors_;
  std::deque<Channel> channels_;
  std::vector<Executed<cmd::Command>> log_;

  GpuAddr root_;
  std::map<VirtAddr, Mapping> tlb_;
  std::map<BlockId, IvEntry> bank_;
  Count bank_generation_ = 0;

  HostAddr fault_ring_;
  Count faults_written_ = 0;
  Count fault_get_ = 0;
  bool overflow_ = false;
  bool armed_ = false;
  Count replays_ = 0;
};

} // namespace laegis::test

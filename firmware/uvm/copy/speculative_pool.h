#pragma once

#include "firmware/uvm/copy/cached_buffers.h"
#include "firmware/uvm/copy/speculative_predictor.h"
#include "firmware/uvm/transfer/channel_counters.h"
#include "firmware/uvm/transfer/free_slots.h"

#include <set>
#include <unordered_map>

namespace laegis::uvm {

/// An upload that is expected, and as much of it as has been sealed ahead.
struct Speculation {
  HostRange source;
  ChannelCounters::Counter counter;    // as it must stand when the upload starts
  std::vector<PageMessage> messages{}; // those whose seal has begun, from the first on
  std::set<Count> sealing{};           // the first message of each cipher call in progress
  Count sent = 0;
  bool retired = false;

  Count last_iv() const { return counter.spent + source.pages(); }
  Count unsealed() const { return source.pages() - messages.size(); }
};

/// Ciphertext under IVs that may yet go to other messages, in a bounded pool of private memory.
/// A source page is write-protected from the start of its seal until its speculation is retired.
class SpeculationPool {
public:
  SpeculationPool(Machine machine, VaSpace& space, CachedBuffers& cached, Count slots);

  Count capacity() const { return capacity_; }
  Count room() const { return free_.size(); }

  /// Seals the next pages, in one cipher call. It may be retired, and its source freed, meanwhile.
  void seal(Speculation& speculation, Count pages);
  /// Copies out as many of the first messages as it has under the same nonces, and returns how
  /// many. Waits for those that are being sealed.
  Count send(Speculation& speculation, std::span<PageMessage> wanted);
  /// Discards what was not sent.
  void retire(Speculation& speculation);

private:
  void free_slots_of(const Speculation& speculation);
  /// Makes the CPU's page protection follow `readers_`, for some messages' pages.
  void update_write_protection(std::span<const PageMessage> messages);

  Machine machine_;
  OwnedMemory memory_{machine_.hal};
  VaSpace& space_;
  CachedBuffers& cached_;
  Count capacity_;
  HostAddr slots_;
  FreeSlots free_;
  std::unordered_map<std::uint64_t, Count> readers_; // speculations on each page; they may overlap
  WaitQueue seal_ended_;
  Count& sealed_;
  Count& used_;
  Count& discarded_;
};

} // namespace laegis::uvm

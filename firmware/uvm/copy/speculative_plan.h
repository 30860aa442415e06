#pragma once

#include "firmware/uvm/copy/speculative_pool.h"

#include <memory>

namespace laegis::uvm {

/// Which future IVs of the upload channel are meant for which expected upload.
class IvPlan {
public:
  /// What it takes to use ciphertext that was sealed ahead.
  struct Claim {
    std::shared_ptr<Speculation> speculation; // null if the upload must be sealed on demand
    std::vector<Count> nops;                  // the IVs that each NOP before it must use up
  };

  /// A NOP is sent only if it saves sealing `nop_worth`.
  IvPlan(SpeculationPool& pool, Bytes nop_worth) : pool_(pool), nop_worth_(nop_worth) {}

  /// For an upload that starts now, with the counter at `spent`. The caller retires what it gets,
  /// and revises the plan.
  Claim claim(const HostRange& source, Count spent);
  /// Gives IVs past `counter` to these uploads in order, and keeps all the ciphertext that it can.
  /// Before each it leaves room for other uploads, which take as many IVs as `leeway` lists.
  void revise(std::span<const HostRange> forecast, const ChannelCounters::Counter& counter,
              std::span<const Count> leeway);
  void discard(const HostRange& changed);

  /// Whether the counter has passed IVs that are in the plan.
  bool is_overrun(Count spent) const {
    return !queue_.empty() && queue_.front()->counter.spent < spent;
  }
  /// The first that has pages left to seal, or null.
  std::shared_ptr<Speculation> next_to_seal() const;

private:
  using Queue = std::vector<std::shared_ptr<Speculation>>;

  /// Empties the queue, and returns for each upload what is sealed under IVs past `spent`, or null.
  Queue take_sealed(std::span<const HostRange> forecast, Count spent);
  /// Notes that the IVs after `from` are for `leeway`, and then for this upload.
  void reserve(Count from, std::span<const Count> leeway, const Speculation& speculation);
  std::vector<Count> nops_between(Count spent, Count target) const;

  SpeculationPool& pool_;
  Bytes nop_worth_;
  Queue queue_;          // in the order of their IVs
  std::set<Count> ends_; // the last IV of each transfer that has a place, expected or not
};

/// Learns how many IVs go to uploads that nobody predicts, between two that somebody does.
class Leeway {
public:
  /// Once a swap has been mispredicted, there is room for `spare_swaps` of them as well.
  explicit Leeway(Count spare_swaps) : spare_swaps_(spare_swaps) {}

  void small_upload(Count ivs);
  void swap(Count ivs, bool mispredicted);
  /// The IVs of each upload to leave room for.
  std::vector<Count> places() const;

private:
  Count spare_swaps_;
  std::deque<std::vector<Count>> gaps_{1}; // the small uploads between the latest swaps
  Count mispredicted_ivs_ = 0;
  Count spare_room_for_ = 0; // swaps
};

} // namespace laegis::uvm

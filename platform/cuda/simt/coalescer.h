#pragma once

#include "models/abi/kernel.h"
#include "platform/cuda/simt/lanes.h"

namespace laegis::cuda {

/// Gathers the global accesses that a block's warps have in flight together, and issues each
/// sector once. Its stores come first, then its atomics, and then its loads. As an L1 cache would,
/// it serves loads from the sectors that its last step read.
class Coalescer {
public:
  /// Neighbouring lanes, which access neighbouring elements or all the same one.
  struct Run {
    VirtAddr address;
    std::byte* values; // of the first lane, in a register
    std::uint8_t lanes;
    std::uint8_t element; // bytes in memory
    std::uint8_t width;   // bytes in the register
    bool is_broadcast;

    Bytes size() const { return Bytes{is_broadcast ? element : Count{element} * lanes}; }
  };

  void load(const Run& run) { loads_.push_back({run.address, run.address + run.size(), run}); }
  /// These take their values now.
  void store(const Run& run);
  /// `result` may be null.
  void atomic(VirtAddr address, AtomicOp function, ByteView operand, ByteView compared,
              std::byte* result);

  /// For an access that must see other blocks' writes.
  void bypass_cache() { cached_.clear(); }

  bool has_atomics() const { return !atomics_.empty(); }
  bool has_writes() const { return !stores_.empty() || has_atomics(); }
  std::size_t size() const { return loads_.size() + stores_.size() + atomics_.size(); }

  /// False if the loads must wait for the writes, and so need a second call.
  bool issue(Block& block);
  /// Whether any of that must be answered by memory.
  bool awaits_data() const { return has_missed_ || has_atomics(); }
  /// Once all that was issued is complete: fills the registers, and starts afresh.
  void deliver();

private:
  struct Piece {
    VirtAddr first;
    VirtAddr end;
    Run run;
    std::size_t offset = 0; // in its buffer
  };
  struct Extent {
    VirtAddr first;
    VirtAddr end;

    Bytes size() const { return end - first; }
  };
  struct Atomic {
    VirtAddr address;
    AtomicOp function;
    std::byte* result;
    std::size_t offset;
    Bytes size;
    bool compares;
  };

  /// Rounds the pieces out to `granule` and joins those that meet. Returns the bytes in all.
  std::size_t merge(std::vector<Piece>& pieces, Bytes granule, std::vector<Extent>& extents);
  void issue_extents(Block& block, AccessType type, std::span<const Extent> extents,
                     std::byte* buffer);
  void issue_stores(Block& block);
  void issue_atomics(Block& block);
  void issue_loads(Block& block);
  bool loads_overlap_writes() const;

  std::vector<Piece> loads_;
  std::vector<Piece> stores_;
  std::vector<Atomic> atomics_;
  std::vector<Extent> read_;
  std::vector<Extent> written_;
  std::vector<Extent> cached_;
  std::vector<std::byte> loaded_; // in the order of `read_`
  std::vector<std::byte> cache_;  // of `cached_`
  std::vector<std::byte> stored_; // in the order of `stores_`
  std::vector<std::byte> merged_; // in the order of `written_`
  std::vector<std::byte> operands_;
  std::vector<std::uint32_t> indices_;
  bool writes_issued_ = false;
  bool has_missed_ = false;
};

} // namespace laegis::cuda

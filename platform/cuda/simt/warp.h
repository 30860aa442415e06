#pragma once

#include "platform/cuda/simt/coalescer.h"
#include "platform/cuda/simt/launch.h"
#include "platform/cuda/simt/paths.h"

namespace laegis::cuda {

/// What the warps of one block share.
struct BlockState {
  Launch& launch;
  Dimensions position{};
  std::vector<std::byte> shared_memory{};
  Coalescer coalescer{};
  Count wavefronts = 0; // cycles of the SM's load and store pipe
  Count cycles = 0;     // as `clock` reads them at the start of a turn
  std::uint32_t arrived_true = 0;
  std::uint32_t barrier_count = 0;
};

/// Runs a kernel's instructions on 32 threads at once.
class Warp {
public:
  enum class State : std::uint8_t { ready, awaits_memory, at_barrier, ended };

  Warp(BlockState& block, unsigned index);

  void start();
  /// Until it must wait, or has had a long turn. Returns how many instructions a GPU would issue.
  Count run();
  State state() const { return state_; }
  /// The block's accesses are complete.
  void memory_answered();
  void pass_barrier();

  /// Ends the run with the kernel, this lane's thread and the instruction's line.
  [[noreturn]] void fail(unsigned lane, const std::string& what) const;
  [[noreturn]] void fail_as_endless(Count limit) const;

private:
  struct Addresses {
    Lanes<Pointer> of_lane; // a lane that is not active repeats the first that is
    LaneMask lanes;
    Pointer lowest;
    Pointer highest;
  };

  // warp.cpp
  /// False if the warp must stop.
  bool execute(const Decoded& instruction);
  bool branch(const Decoded& instruction);
  bool switch_path();
  bool wait_for_memory();
  void read_state(const Decoded& instruction);
  bool exchange(const Decoded& instruction);
  LaneMask named_lanes(const Decoded& instruction, LaneMask lanes);
  bool exchange_among_parked(bool forced);
  void finish_exchange(const Decoded& instruction, LaneMask lanes, const std::byte* values,
                       LaneMask present);
  void print(const Decoded& instruction);
  std::string place_of(unsigned lane) const;

  // warp_memory.cpp
  bool access(const Decoded& instruction);
  Addresses addresses_of(const Decoded& instruction, LaneMask lanes);
  void access_alike(const Decoded& instruction, const Addresses& addresses);
  void access_global(const Decoded& instruction, const Addresses& addresses,
                     const Allocation& allocation);
  void access_on_chip(const Decoded& instruction, const Addresses& addresses, ByteSpan memory);
  static Count cycles_on_chip(const Decoded& instruction, const Addresses& addresses);
  /// The window's bytes, for one lane. Empty if the pointer is in none.
  ByteSpan on_chip(Pointer pointer, unsigned lane);
  const std::byte* read_on_chip(Pointer pointer, Bytes size, unsigned lane);
  [[noreturn]] void fail_access(const Decoded& instruction, Pointer pointer, unsigned lane);

  std::byte* operator[](RegisterId id) { return files_[id >> 31] + (id & ~uniform_bit); }

  BlockState& block_;
  unsigned index_;
  std::vector<std::byte> registers_;
  std::vector<std::byte> local_memory_;
  std::array<std::byte*, 2> files_;
  const Decoded* code_;

  State state_ = State::ended;
  Path path_{};
  ParkedPaths parked_;
  LaneMask alive_ = 0;
  Count issued_ = 0;
  unsigned polls_ = 0;
  bool has_polled_ = false;
  bool awaits_results_ = false;
  bool has_loads_in_flight_ = false;
};

} // namespace laegis::cuda

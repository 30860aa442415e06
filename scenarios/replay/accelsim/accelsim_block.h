#pragma once

#include "scenarios/replay/accelsim/accelsim_instruction.h"
#include "scenarios/replay/common/access_trace.h"

namespace laegis::traces::accelsim {

/// Turns a thread block's warps, which the file has one after another, into rounds that they run
/// side by side. A warp's round ends where it needs a loaded value or meets a barrier.
class BlockRounds {
public:
  static constexpr Count most_pieces = Count{1} << 24;

  /// `accesses_in_flight` bounds the memory instructions in one round of one warp.
  BlockRounds(Count operations_per_instruction, Count accesses_in_flight)
      : operations_per_instruction_(operations_per_instruction),
        accesses_in_flight_(accesses_in_flight) {}

  void begin_block();
  void begin_warp() { warp_ = {}; }
  /// Throws LimitExceeded.
  void add(const Instruction& instruction);
  /// In each round, accesses of one type that meet or overlap become one.
  void record(AccessTrace& trace);

private:
  struct Piece {
    static constexpr Bytes largest = 32_KiB; // so that `size` holds it

    TraceAddr first;
    std::uint32_t round;
    std::uint16_t size;
    AccessType type;

    TraceAddr end() const { return first + Bytes{size}; }
  };
  struct Warp {
    std::uint32_t round = 0;
    Count in_flight = 0;
    Registers awaited;
    bool tile_in_flight = false;
  };

  void add_pieces(const Instruction& instruction);
  void add_piece(Piece piece, bool may_join);

  Count operations_per_instruction_;
  Count accesses_in_flight_;
  Warp warp_;
  std::vector<Count> instructions_; // of all warps, by round
  std::vector<Piece> pieces_;
};

} // namespace laegis::traces::accelsim

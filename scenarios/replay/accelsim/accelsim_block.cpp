#include "scenarios/replay/accelsim/accelsim_block.h"

namespace laegis::traces::accelsim {

void BlockRounds::begin_block() {
  instructions_.clear();
  pieces_.clear();
}

void BlockRounds::add(const Instruction& instruction) {
  const bool global = instruction.space == Space::global;
  const bool stalls = ((instruction.sources | instruction.results) & warp_.awaited).any() ||
                      instruction.is_barrier() ||
                      (warp_.tile_in_flight && instruction.awaits_tma()) ||
                      (global && warp_.in_flight == accesses_in_flight_);
  if (stalls && warp_.in_flight > 0) {
    warp_ = {warp_.round + 1, 0, {}};
  }
  if (warp_.round == instructions_.size()) {
    instructions_.push_back(0);
  }
  ++instructions_[warp_.round];
  if (global) {
    add_pieces(instruction);
    ++warp_.in_flight;
    warp_.awaited |= instruction.results;
    warp_.tile_in_flight |= instruction.is_tma;
  }
}

void BlockRounds::add_pieces(const Instruction& instruction) {
  const std::size_t earlier = pieces_.size();
  for (const TraceAddr address : instruction.addresses) {
    if (address + instruction.width < address) {
      throw LimitExceeded("the access runs past the end of the 64-bit address space");
    }
    for (Bytes done; done < instruction.width; done += Piece::largest) {
      const Bytes size = std::min(Piece::largest, instruction.width - done);
      add_piece(
          {address + done, warp_.round, static_cast<std::uint16_t>(size.value), instruction.type},
          pieces_.size() > earlier);
    }
  }
}

void BlockRounds::add_piece(Piece piece, bool may_join) {
  Piece* last = may_join ? &pieces_.back() : nullptr;
  if (last != nullptr && last->end() == piece.first &&
      piece.end() - last->first <= Piece::largest) {
    last->size += piece.size;
  } else if (pieces_.size() == most_pieces) {
    throw LimitExceeded("the thread block passes the limit of " + std::to_string(most_pieces) +
                        " separate accesses");
  } else if (last == nullptr || last->first != piece.first || last->size < piece.size) {
    pieces_.push_back(piece);
  }
}

void BlockRounds::record(AccessTrace& trace) {
  std::ranges::sort(pieces_, {}, [](const Piece& piece) {
    return std::tuple{piece.round, piece.type, piece.first.value};
  });
  trace.begin_block();
  auto piece = pieces_.begin();
  for (std::uint32_t round = 0; round < instructions_.size(); ++round) {
    const auto in_round = [&] { return piece != pieces_.end() && piece->round == round; };
    if (round > 0) {
      trace.wait();
    }
    trace.compute(instructions_[round] * operations_per_instruction_);
    while (in_round()) {
      const Piece lowest = *piece;
      TraceAddr end = lowest.end();
      for (; in_round() && piece->type == lowest.type && piece->first <= end; ++piece) {
        end = std::max(end, piece->end());
      }
      trace.access(lowest.type, lowest.first, end - lowest.first);
    }
  }
}

} // namespace laegis::traces::accelsim

#include "models/base/config/former_value.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/stencil/halo.h"

namespace laegis::workloads::nw {
namespace {

const Model nw = workload_seam.model("nw");
const Sizing sizing{nw, "8209KiB", "231696", "Length of both sequences; 0 follows the footprint."};
const Param<bool> loads_in_turn{nw, "workload.loads_in_turn", false,
                                "Whether a tile awaits its corner, similarities, left edge and top "
                                "edge in turn, as Rodinia's does."};
const FormerValue former_loads{nw, loads_in_turn.key(), "false"};

using Score = std::int32_t;

constexpr Count threads = 16;
constexpr Score gap_penalty = 10;

/// Two random sequences of four letters. Row 0 and column 0 stand for the empty prefix.
struct Sequences {
  Score similarity(Count y, Count x) const {
    return down.below(4, y) == across.below(4, x) ? 5 : -3;
  }

  RandomStream down;
  RandomStream across;
};

Score gaps(Count length) { return -gap_penalty * static_cast<Score>(length); }

/// `tile` counts letters, so its scores lie one row down and one column to the right.
BlockTask align_tile(Block& block, Area tile, Matrix<Score> similarities, Matrix<Score> scores,
                     bool in_turn) {
  const Area own{{tile.rows.first + 1, tile.rows.count},
                 {tile.columns.first + 1, tile.columns.count}};
  LocalTile<Score> similarity{own};
  std::array<Score, threads> left;
  std::array<Score, threads + 1> above; // from the corner on
  if (in_turn) {
    block.load(scores.tile({tile.rows.first, 1}, {tile.columns.first, 1}), above);
    co_await Block::wait();
  }
  similarity.load(block, similarities);
  if (in_turn) {
    co_await Block::wait();
  }
  block.load(scores.tile(own.rows, {tile.columns.first, 1}), left);
  if (in_turn) {
    co_await Block::wait();
  }
  block.load(scores.tile({tile.rows.first, 1}, {tile.columns.first, own.columns.count + 1}), above);
  co_await Block::wait();

  LocalTile<Score> best{own};
  for (Count row = 0; scores.cells.has_data && row < own.rows.count; ++row) {
    const Count y = own.rows.first + row;
    Score diagonal = std::exchange(above[0], left[row]);
    for (Count i = 1; i <= own.columns.count; ++i) {
      const Count x = tile.columns.first + i;
      best(y, x) =
          std::max(diagonal + similarity(y, x), std::max(above[i - 1], above[i]) - gap_penalty);
      diagonal = std::exchange(above[i], best(y, x));
    }
  }
  block.compute(5 * own.size());
  best.store(block, scores);
  co_await Block::wait();
}

std::vector<Score> reference(Count n, const Sequences& sequences) {
  const Count pitch = n + 1;
  std::vector<Score> scores(pitch * pitch);
  for (Count i = 0; i <= n; ++i) {
    scores[i] = scores[i * pitch] = gaps(i);
  }
  for (Count y = 1; y <= n; ++y) {
    for (Count x = 1; x <= n; ++x) {
      const Count i = y * pitch + x;
      scores[i] = std::max({scores[i - pitch - 1] + sequences.similarity(y, x),
                            scores[i - 1] - gap_penalty, scores[i - pitch] - gap_penalty});
    }
  }
  return scores;
}

class NeedlemanWunsch : public Workload {
public:
  explicit NeedlemanWunsch(const Config& config)
      : in_turn_(config[loads_in_turn]), n_(sizing.n(config, 1, [](Count bytes) {
          return (square_side(bytes / (2 * sizeof(Score)), 1) - 1) / threads * threads;
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Count pitch = n_ + 1;
    const Matrix<Score> similarities{runtime.allocate<Score>(pitch * pitch, {Flow::input}), pitch};
    const Matrix<Score> scores{runtime.allocate<Score>(pitch * pitch, {Flow::both}), pitch};
    const Sequences sequences{runtime.random("down"), runtime.random("across")};
    runtime.fill(similarities.cells,
                 [&](Count i) { return sequences.similarity(i / pitch, i % pitch); });
    runtime.fill(scores.cells, [&](Count i) {
      return i < pitch || i % pitch == 0 ? gaps(i / pitch + i % pitch) : 0;
    });

    const SquareTiles tiles{n_, threads};
    for (Count diagonal = 0; diagonal + 1 < 2 * tiles.across(); ++diagonal) {
      const Count first = diagonal - std::min(diagonal, tiles.across() - 1);
      runtime.launch({"nw",
                      diagonal + 1 - 2 * first,
                      threads,
                      [=, in_turn = in_turn_](Block& block) {
                        const Count right = first + block.index();
                        return align_tile(block, tiles.at(diagonal - right, right), similarities,
                                          scores, in_turn);
                      },
                      {similarities.cells.base, scores.cells.base}});
    }
    runtime.synchronize();

    verifier.check_against("scores", scores.cells, [&] { return reference(n_, sequences); });
  }

private:
  bool in_turn_;
  Count n_;
};

const Registered registered = workload_seam.add<NeedlemanWunsch>(
    nw, "Needleman-Wunsch alignment scores, with one launch for each anti-diagonal of tiles.");

} // namespace
} // namespace laegis::workloads::nw

#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/learning/exponential.h"

#include <limits>
#include <numeric>

namespace laegis::workloads::flashattention {
namespace {

const Model flashattention = workload_seam.model("flashattention");
const Sizing sizing{flashattention, "16MiB", "819200", "Heads; 0 follows the footprint."};
const Param<Count> sequence_length{flashattention,
                                   "workload.sequence_length",
                                   "512",
                                   {"2", "131072"},
                                   "Tokens that each head attends to."};

constexpr Count threads = 128;
constexpr Count dimension = 64;
/// The queries that a block owns, and the keys that it reads at once.
constexpr Count tile = 64;
constexpr float score_scale = 0.125F; // 1 / sqrt(dimension)
constexpr float no_score = std::numeric_limits<float>::lowest();
/// For a query and a key: two dot products' worth, and the softmax.
constexpr Count operations_per_pair = 4 * dimension + 5;

using Tokens = std::array<float, tile * dimension>;

/// Each is [head][token][dimension].
struct Arrays {
  Array<float> q;
  Array<float> k;
  Array<float> v;
  Array<float> o;
};

/// The softmax of a tile of queries, over the keys that it has seen so far.
class OnlineSoftmax {
public:
  explicit OnlineSoftmax(Count queries) : queries_(queries) { highest_.fill(no_score); }

  void absorb(const Tokens& q, const Tokens& k, const Tokens& v, Count keys) {
    Tokens transposed{};
    for (Count i = 0; i < keys * dimension; ++i) {
      transposed[i % dimension * tile + i / dimension] = k[i];
    }
    for (Count query = 0; query < queries_; ++query) {
      std::array<float, tile> scores{};
      for (Count d = 0; d < dimension; ++d) {
        for (Count key = 0; key < tile; ++key) {
          scores[key] += q[query * dimension + d] * transposed[d * tile + key];
        }
      }
      weigh(query, std::span{scores}.first(keys), v);
    }
  }

  void write_to(Tokens& out) const {
    for (Count i = 0; i < queries_ * dimension; ++i) {
      out[i] = sums_[i / dimension][i % dimension] / total_[i / dimension];
    }
  }

private:
  void weigh(Count query, std::span<const float> scores, const Tokens& v) {
    const float highest = std::max(highest_[query], std::ranges::max(scores) * score_scale);
    const float fade = exponential(highest_[query] - highest);
    highest_[query] = highest;
    total_[query] *= fade;
    std::array<float, dimension> sum = sums_[query];
    for (float& element : sum) {
      element *= fade;
    }
    for (Count key = 0; key < scores.size(); ++key) {
      const float weight = exponential(scores[key] * score_scale - highest);
      total_[query] += weight;
      for (Count d = 0; d < dimension; ++d) {
        sum[d] += weight * v[key * dimension + d];
      }
    }
    sums_[query] = sum;
  }

  Count queries_;
  std::array<float, tile> highest_;
  std::array<float, tile> total_{};
  std::array<std::array<float, dimension>, tile> sums_{};
};

BlockTask attend(Block& block, Arrays a, Count length) {
  const Count tiles = divide_up(length, tile);
  const Count head = block.index() / tiles;
  const auto of_head = [&](const Array<float>& array, IndexRange tokens) {
    return array.slice((head * length + tokens.first) * dimension, tokens.count * dimension);
  };
  const IndexRange queries = range_of_block(block.index() % tiles, tile, length);
  Tokens q;
  Tokens k;
  Tokens v;
  OnlineSoftmax softmax{queries.count};
  block.load(of_head(a.q, queries), q);
  for (Count step = 0; step < tiles; ++step) {
    const IndexRange keys = range_of_block(step, tile, length);
    block.load(of_head(a.k, keys), k);
    block.load(of_head(a.v, keys), v);
    co_await Block::wait();
    if (a.o.has_data) {
      softmax.absorb(q, k, v, keys.count);
    }
    block.compute(queries.count * (keys.count * operations_per_pair + dimension));
  }

  Tokens& out = q;
  if (a.o.has_data) {
    softmax.write_to(out);
  }
  block.compute(queries.count * dimension);
  block.store(of_head(a.o, queries), out);
  co_await Block::wait();
}

/// One query against the keys and values of its head. It rescales after the same keys as the
/// kernel, because that decides the rounding.
std::array<float, dimension> reference_row(std::span<const float> query, std::span<const float> k,
                                           std::span<const float> v) {
  std::vector<float> scores(k.size() / dimension);
  for (Count key = 0; key < scores.size(); ++key) {
    scores[key] =
        std::inner_product(query.begin(), query.end(), &k[key * dimension], 0.0F) * score_scale;
  }
  std::array<float, dimension> row{};
  float highest = no_score;
  float total = 0;
  for (Count key = 0; key < scores.size(); ++key) {
    if (key % tile == 0) {
      const float before = highest;
      for (Count next = key; next < std::min<Count>(key + tile, scores.size()); ++next) {
        highest = std::max(highest, scores[next]);
      }
      const float fade = exponential(before - highest);
      total *= fade;
      std::ranges::transform(row, row.begin(), [=](float sum) { return sum * fade; });
    }
    const float weight = exponential(scores[key] - highest);
    total += weight;
    for (Count d = 0; d < dimension; ++d) {
      row[d] += weight * v[key * dimension + d];
    }
  }
  std::ranges::transform(row, row.begin(), [=](float sum) { return sum / total; });
  return row;
}

std::vector<float> reference(std::span<const float> q, std::span<const float> k,
                             std::span<const float> v, Count length) {
  const Count per_head = length * dimension;
  std::vector<float> out(q.size());
  for (Count first = 0; first < q.size(); first += dimension) {
    const Count head = first / per_head * per_head;
    std::ranges::copy(reference_row(q.subspan(first, dimension), k.subspan(head, per_head),
                                    v.subspan(head, per_head)),
                      &out[first]);
  }
  return out;
}

class FlashAttention : public Workload {
public:
  explicit FlashAttention(const Config& config)
      : length_(config[sequence_length]), heads_(sizing.n(config, 1, [this](Count bytes) {
          return bytes / (4 * sizeof(float) * dimension * length_);
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Count size = heads_ * length_ * dimension;
    const RandomInput q{runtime, "q", size};
    const RandomInput k{runtime, "k", size};
    const RandomInput v{runtime, "v", size};
    const Arrays a{q.managed(runtime), k.managed(runtime), v.managed(runtime),
                   runtime.allocate<float>(size, {Flow::output})};
    const auto expected = start_reference(runtime, [q, k, v, length = length_] {
      return reference(q.plain(), k.plain(), v.plain(), length);
    });

    runtime.launch({"flashattention",
                    heads_ * divide_up(length_, tile),
                    threads,
                    [a, length = length_](Block& block) { return attend(block, a, length); },
                    {a.q.base, a.k.base, a.v.base, a.o.base}});
    runtime.synchronize();

    verifier.check_against("o", a.o, expected);
  }

private:
  Count length_;
  Count heads_;
};

const Registered registered = workload_seam.add<FlashAttention>(
    flashattention,
    "Tiled attention with an online softmax. Each block streams the keys and values of its head.");

} // namespace
} // namespace laegis::workloads::flashattention

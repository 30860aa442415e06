#include "scenarios/workloads/common/background_reference.h"
#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"

namespace laegis::workloads::backprop {
namespace {

const Model backprop = workload_seam.model("backprop");
const Sizing sizing{backprop, "27133KiB", "2025927968",
                    "Input units of the network; 0 follows the footprint."};

constexpr Count hidden = 16;
constexpr Count rows_per_block = 16;
constexpr Count threads = rows_per_block * hidden;
/// Unit 0 of a layer is its bias: row 0 holds the bias weights, and column 0 is unused.
constexpr Count pitch = hidden + 1;
constexpr IndexRange hidden_units{1, hidden};
/// An input, its row in three matrices, and a partial sum.
constexpr Count bytes_per_unit = (1 + 3 * pitch + 1) * sizeof(float);

constexpr float learning_rate = 0.3F;
constexpr float momentum = 0.3F;
constexpr float target = 0.1F;

using Layer = std::array<float, hidden>;

/// A sigmoid that needs no `exp`, whose last bit differs between machines.
float activation(float x) { return 0.5F + 0.5F * x / (1 + std::abs(x)); }
float activation_slope(float x) { return 0.5F / ((1 + std::abs(x)) * (1 + std::abs(x))); }

/// The network before the training step.
class Network {
public:
  Network(const Runtime& runtime, Count n)
      : inputs_(runtime.random("inputs")), weights_(runtime.random("weights")),
        changes_(runtime.random("changes")), output_weights_(runtime.random("output weights")),
        scale_(1 / std::sqrt(static_cast<float>(n))) {}

  float input(Count unit) const { return unit == 0 ? 1 : inputs_.real(unit); }
  float weight(Count i) const { return (weights_.real(i) - 0.5F) * scale_; }
  float last_change(Count i) const { return (changes_.real(i) - 0.5F) * scale_; }

  /// The CPU's part: on from the hidden units' sums to the one output, and back to their errors.
  Layer errors(const Layer& sums) const {
    float output = output_weights_.real(0);
    for (Count j = 0; j < hidden; ++j) {
      output += output_weights_.real(j + 1) * activation(sums[j]);
    }
    const float output_error = activation_slope(output) * (target - activation(output));
    Layer result;
    for (Count j = 0; j < hidden; ++j) {
      result[j] = activation_slope(sums[j]) * output_weights_.real(j + 1) * output_error;
    }
    return result;
  }

private:
  RandomStream inputs_;
  RandomStream weights_;
  RandomStream changes_;
  RandomStream output_weights_;
  float scale_; // keeps the hidden units from saturating
};

struct Arrays {
  Array<float> inputs;
  Matrix<float> products; // a copy of the weights, which the forward pass overwrites
  Array<float> partial_sums;
  Array<float> errors;
  Matrix<float> changes;
  Matrix<float> weights;

  IndexRange rows_of(Count block) const {
    return IndexRange{1 + block * rows_per_block, rows_per_block}.within(0, inputs.size);
  }
};

BlockTask feed_forward(Block& block, Arrays a) {
  const IndexRange rows = a.rows_of(block.index());
  std::array<float, rows_per_block> inputs;
  std::array<float, threads> terms;
  block.load(a.inputs.slice(rows.first, rows.count), inputs);
  block.load(a.products.tile(rows, hidden_units), terms);
  co_await Block::wait();

  if (a.inputs.has_data) {
    for (Count i = 0; i < rows.count * hidden; ++i) {
      terms[i] *= inputs[i / hidden];
    }
    for (Count stride = 1; stride < rows.count; stride *= 2) {
      for (Count y = 0; y + stride < rows.count; y += 2 * stride) {
        for (Count j = 0; j < hidden; ++j) {
          terms[y * hidden + j] += terms[(y + stride) * hidden + j];
        }
      }
    }
  }
  block.compute((2 * rows.count - 1) * hidden);
  block.store(a.products.tile(rows, hidden_units), terms);
  block.store(a.partial_sums.slice(block.index() * hidden, hidden), terms);
  co_await Block::wait();
}

BlockTask adjust_weights(Block& block, Arrays a) {
  const IndexRange own = a.rows_of(block.index());
  const IndexRange rows = block.index() == 0 ? IndexRange{0, own.end()} : own; // with the bias
  Layer errors;
  std::array<float, rows_per_block + 1> inputs;
  std::array<float, threads + hidden> changes;
  std::array<float, threads + hidden> weights;
  block.load(a.errors.slice(0, hidden), errors);
  block.load(a.inputs.slice(rows.first, rows.count), inputs);
  block.load(a.changes.tile(rows, hidden_units), changes);
  block.load(a.weights.tile(rows, hidden_units), weights);
  co_await Block::wait();

  for (Count i = 0; a.inputs.has_data && i < rows.count * hidden; ++i) {
    changes[i] = learning_rate * errors[i % hidden] * inputs[i / hidden] + momentum * changes[i];
    weights[i] += changes[i];
  }
  block.compute(5 * rows.count * hidden);
  block.store(a.weights.tile(rows, hidden_units), weights);
  block.store(a.changes.tile(rows, hidden_units), changes);
  co_await Block::wait();
}

Layer read_hidden_sums(Runtime& runtime, const Arrays& a) {
  Layer sums{};
  const auto add = [&](const Array<float>& from, Count first) {
    Layer terms{};
    runtime.read(from, first, terms);
    for (Count j = 0; from.has_data && j < hidden; ++j) {
      sums[j] += terms[j];
    }
  };
  for (Count first = 0; first < a.partial_sums.size; first += hidden) {
    add(a.partial_sums, first);
  }
  add(a.weights.cells, hidden_units.first);
  return sums;
}

/// What `count` inputs from `first` on give to a hidden unit, added in pairs as a block does.
float pairwise_sum(const Network& network, Count n, Count unit, Count first, Count count) {
  if (first > n) {
    return 0;
  }
  if (count == 1) {
    return network.weight(first * pitch + unit) * network.input(first);
  }
  return pairwise_sum(network, n, unit, first, count / 2) +
         pairwise_sum(network, n, unit, first + count / 2, count / 2);
}

std::vector<float> reference(const Network& network, Count n) {
  Layer sums{};
  for (Count unit = 1; unit <= hidden; ++unit) {
    for (Count first = 1; first <= n; first += rows_per_block) {
      sums[unit - 1] += pairwise_sum(network, n, unit, first, rows_per_block);
    }
    sums[unit - 1] += network.weight(unit);
  }
  const Layer errors = network.errors(sums);
  std::vector<float> weights((n + 1) * pitch);
  for (Count i = 0; i < weights.size(); ++i) {
    weights[i] = network.weight(i);
    if (const Count unit = i % pitch; unit > 0) {
      weights[i] += learning_rate * errors[unit - 1] * network.input(i / pitch) +
                    momentum * network.last_change(i);
    }
  }
  return weights;
}

class Backprop : public Workload {
public:
  explicit Backprop(const Config& config)
      : n_(sizing.n(config, 1, [](Count bytes) {
          constexpr Count bias_and_errors = bytes_per_unit + sizeof(Layer);
          return (bytes - bias_and_errors) / bytes_per_unit / rows_per_block * rows_per_block;
        })) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Count blocks = divide_up(n_, rows_per_block);
    const auto matrix = [&] {
      return Matrix<float>{runtime.allocate<float>((n_ + 1) * pitch, {Flow::both}), pitch};
    };
    const Arrays a{runtime.allocate<float>(n_ + 1, {Flow::input}),
                   matrix(),
                   runtime.allocate<float>(blocks * hidden, {Flow::output}),
                   runtime.allocate<float>(hidden, {Flow::input}),
                   matrix(),
                   matrix()};
    const Network network{runtime, n_};
    runtime.fill(a.inputs, [&](Count i) { return network.input(i); });
    runtime.fill(a.products.cells, [&](Count i) { return network.weight(i); });
    runtime.fill(a.changes.cells, [&](Count i) { return network.last_change(i); });
    runtime.fill(a.weights.cells, [&](Count i) { return network.weight(i); });
    const auto expected =
        start_reference(runtime, [network, n = n_] { return reference(network, n); });

    runtime.launch({"backprop forward",
                    blocks,
                    threads,
                    [=](Block& block) { return feed_forward(block, a); },
                    {a.inputs.base, a.products.cells.base, a.partial_sums.base}});
    runtime.synchronize();
    runtime.write(a.errors, 0, network.errors(read_hidden_sums(runtime, a)));
    runtime.launch({"backprop adjust",
                    blocks,
                    threads,
                    [=](Block& block) { return adjust_weights(block, a); },
                    {a.inputs.base, a.errors.base, a.changes.cells.base, a.weights.cells.base}});
    runtime.synchronize();

    verifier.check_against("weights", a.weights.cells, expected);
  }

private:
  Count n_;
};

const Registered registered = workload_seam.add<Backprop>(
    backprop, "One training step of a network with 16 hidden units. The CPU adds up partial sums "
              "between its two kernels.");

} // namespace
} // namespace laegis::workloads::backprop

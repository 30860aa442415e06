#include "scenarios/workloads/common/grids.h"
#include "scenarios/workloads/common/sizing.h"
#include "scenarios/workloads/kernels/learning/cnn_network.h"

#include <numeric>

namespace laegis::workloads::cnn {
namespace {

const Model model = workload_seam.model("cnn");
const Sizing sizing{model, "4MiB", "6922007", "Images of a mini-batch; 0 follows the footprint."};
const Param<Count> steps{
    model, "workload.steps", "4", {"1", "60000"}, "Training steps, each on new images."};

constexpr Count blocks = 64;
constexpr Count threads = 64;
constexpr Count sigmoid_operations = 4;

/// An array as a loop sees it: `sharing` items in a row use one piece, and the pieces repeat.
template <class T>
struct Pieces {
  Array<T> array{};
  Count size = 0;
  Count sharing = 1;

  Array<T> of(Count item) const { return array.part(item / sharing * size % array.size, size); }
};

struct Item {
  Count index;
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> result; // starts as zeros
};

/// A flattened loop. Each item reads a piece of `a` and of `b`, if there is one. It stores a piece
/// of a float result, or adds atomically to a piece of a Gradient.
template <class T>
struct Loop {
  Count items;
  Count operations_per_item;
  Pieces<float> a;
  Pieces<float> b;
  Pieces<T> result;
  std::function<void(const Item&)> body;
};

/// A thread takes a contiguous share of the loop. These are the items of a block in one round.
std::vector<Count> items_of(Count block, Count round, Count total) {
  std::vector<Count> items;
  for (Count thread = block * threads; thread < (block + 1) * threads; ++thread) {
    const Count item = thread * total / (blocks * threads) + round;
    if (item < (thread + 1) * total / (blocks * threads)) {
      items.push_back(item);
    }
  }
  return items;
}

template <class T>
std::span<T> piece(std::vector<T>& buffer, Count index, Count size) {
  return std::span{buffer}.subspan(index * size, size);
}

/// The loads fill the returned buffer at the next await.
std::vector<float> load_pieces(Block& block, const Pieces<float>& from,
                               const std::vector<Count>& items) {
  std::vector<float> buffer(items.size() * from.size);
  for (Count i = 0; from.size > 0 && i < items.size(); ++i) {
    block.load(from.of(items[i]).slice(0, from.size), piece(buffer, i, from.size));
  }
  return buffer;
}

template <class T>
BlockTask run_loop(Block& block, Loop<T> loop) {
  const Count size = loop.result.size;
  for (Count round = 0;; ++round) {
    const std::vector<Count> items = items_of(block.index(), round, loop.items);
    if (items.empty()) {
      co_return;
    }
    std::vector<float> a = load_pieces(block, loop.a, items);
    std::vector<float> b = load_pieces(block, loop.b, items);
    co_await Block::wait();

    std::vector<float> results(items.size() * size);
    for (Count i = 0; loop.result.array.has_data && i < items.size(); ++i) {
      loop.body(
          {items[i], piece(a, i, loop.a.size), piece(b, i, loop.b.size), piece(results, i, size)});
    }
    block.compute(items.size() * loop.operations_per_item);

    if constexpr (std::same_as<T, Gradient>) {
      std::vector<Gradient> terms(results.size());
      std::ranges::transform(results, terms.begin(), to_gradient);
      std::vector<std::uint32_t> indices(size);
      std::iota(indices.begin(), indices.end(), 0U);
      for (Count i = 0; i < items.size(); ++i) {
        block.atomic<std::plus<>>(loop.result.of(items[i]), indices, piece(terms, i, size));
      }
      co_await Block::wait();
    } else {
      for (Count i = 0; i < items.size(); ++i) {
        block.store(loop.result.of(items[i]).slice(0, size), piece(results, i, size));
      }
      co_await Block::wait();
    }
  }
}

/// Weights or biases.
struct TrainedParameter {
  Array<float> values;
  Array<Gradient> gradient;
};

/// Applies the gradients, and clears them for the next step.
BlockTask descend(Block& block, std::array<TrainedParameter, 2> parameters, Count batch) {
  for (const TrainedParameter& trained : parameters) {
    const Count total = trained.values.size;
    const IndexRange own = range_of_block(block.index(), divide_up(total, blocks), total);
    if (own.count == 0) {
      continue;
    }
    std::vector<float> values(own.count);
    std::vector<Gradient> gradient(own.count);
    block.load(trained.values.slice(own.first, own.count), values);
    block.load(trained.gradient.slice(own.first, own.count), gradient);
    co_await Block::wait();
    for (Count i = 0; trained.values.has_data && i < own.count; ++i) {
      values[i] += correction(std::exchange(gradient[i], 0), batch);
    }
    block.compute(2 * own.count);
    block.store(trained.values.slice(own.first, own.count), values);
    block.store(trained.gradient.slice(own.first, own.count), gradient);
    co_await Block::wait();
  }
}

/// Calls `visit(output, tap, input)` for each product of one filter on one plane.
template <class Visit>
void for_each_tap(const Shape& s, Visit visit) {
  for (Count output = 0; output < s.map_size(); ++output) {
    const Count corner = (output / s.map_width() * s.width + output % s.map_width()) * s.stride;
    for (Count y = 0; y < s.filter_height; ++y) {
      for (Count x = 0; x < s.filter_width; ++x) {
        visit(output, y * s.filter_width + x, corner + y * s.width + x);
      }
    }
  }
}

/// The arrays of a layer, and its launches.
class Layer {
public:
  Layer(Runtime& runtime, const Shape& shape, Count batch, Array<float> input)
      : runtime_(runtime), shape_(shape), batch_(batch),
        maps_(batch * shape.planes * shape.filters),
        input_{input, shape.plane_size(), shape.filters}, output_(allocate_maps()),
        sums_(allocate_maps()),
        biases_(initial_biases(runtime, shape).managed(runtime, Flow::both)),
        weights_(initial_weights(runtime, shape).managed(runtime, Flow::both)),
        d_output_(allocate_maps()), d_sums_(allocate_maps()),
        gradients_(runtime.allocate<Gradient>(shape.parameters(), {Flow::output})) {}

  Array<float> output() const { return output_.array; }
  Array<float> error() const { return d_sums_.array; }
  Array<float> weights() const { return weights_; }
  Array<float> biases() const { return biases_; }

  void forward() const {
    const Pieces<float> filters{weights_, shape_.taps()};
    const auto weigh = [s = shape_](const Item& i) {
      for_each_tap(s, [&](Count output, Count tap, Count input) {
        i.result[output] += i.b[tap] * i.a[input];
      });
    };
    run<float>("weigh", {maps_, filter_operations(), input_, filters, sums_, weigh});
    run<float>("bias", {maps_, shape_.map_size(), sums_, {biases_, 1}, sums_, add_bias});
    run<float>("activate",
               {maps_, sigmoid_operations * shape_.map_size(), sums_, {}, output_, activate});
  }

  /// Starts the backward pass at the last layer. The labels are an argument of the launch.
  void compare(const Samples& samples) const {
    const auto subtract = [samples](const Item& i) {
      for (Count digit = 0; digit < digits; ++digit) {
        i.result[digit] = samples.target(i.index, digit) - i.a[digit];
      }
    };
    run<float>("error", {batch_, digits, {output(), digits}, {}, {error(), digits}, subtract});
  }

  /// Continues it at a hidden layer, which feeds `next`.
  void take_error_from(const Layer& next) const {
    const Shape& s = next.shape_;
    const auto spread = [s](const Item& i) {
      for (Count filter = 0; filter < s.filters; ++filter) {
        for_each_tap(s, [&](Count output, Count tap, Count input) {
          i.result[input] += i.b[filter * s.taps() + tap] * i.a[filter * s.map_size() + output];
        });
      }
    };
    const Pieces<float> errors{next.error(), s.filters * s.map_size()};
    const Pieces<float> all_filters{next.weights_, next.weights_.size};
    const Pieces<float> planes{d_output_.array, s.plane_size()};
    run<float>("output error", {batch_ * s.planes, s.filters * next.filter_operations(), errors,
                                all_filters, planes, spread});
    run<float>("sum error", {maps_, (sigmoid_operations + 3) * shape_.map_size(), d_output_, sums_,
                             d_sums_, apply_slope});
  }

  void add_up_gradients() const {
    const auto correlate = [s = shape_](const Item& i) {
      for_each_tap(s, [&](Count output, Count tap, Count input) {
        i.result[tap] += i.b[output] * i.a[input];
      });
    };
    const Pieces<Gradient> filters{weight_gradient(), shape_.taps()};
    run<Gradient>("weight gradient",
                  {maps_, filter_operations(), input_, d_sums_, filters, correlate});
    run<Gradient>("bias gradient",
                  {maps_, shape_.map_size(), d_sums_, {}, {bias_gradient(), 1}, add_up});
  }

  void learn() const {
    const std::array<TrainedParameter, 2> parameters{
        {{weights_, weight_gradient()}, {biases_, bias_gradient()}}};
    runtime_.launch({name("descend"), blocks, threads, [parameters, batch = batch_](Block& block) {
                       return descend(block, parameters, batch);
                     }});
  }

private:
  static void add_bias(const Item& i) {
    std::ranges::transform(i.a, i.result.begin(), [&](float sum) { return sum + i.b[0]; });
  }
  static void activate(const Item& i) { std::ranges::transform(i.a, i.result.begin(), sigmoid); }
  static void apply_slope(const Item& i) {
    std::ranges::transform(i.a, i.b, i.result.begin(), [](float error, float sum) {
      const float output = sigmoid(sum);
      return error * output * (1 - output);
    });
  }
  static void add_up(const Item& i) { i.result[0] = std::accumulate(i.a.begin(), i.a.end(), 0.0F); }

  Pieces<float> allocate_maps() const {
    return {runtime_.allocate<float>(maps_ * shape_.map_size(), {Flow::output}), shape_.map_size()};
  }
  Array<Gradient> weight_gradient() const { return gradients_.part(0, weights_.size); }
  Array<Gradient> bias_gradient() const { return gradients_.part(weights_.size, biases_.size); }
  Count filter_operations() const { return 2 * shape_.map_size() * shape_.taps(); }
  std::string name(std::string_view kernel) const { return "cnn " + shape_.name_of(kernel); }

  template <class T>
  void run(std::string_view kernel, const Loop<T>& loop) const {
    runtime_.launch({name(kernel),
                     blocks,
                     threads,
                     [loop](Block& block) { return run_loop(block, loop); },
                     {loop.a.array.base, loop.b.array.base, loop.result.array.base}});
  }

  Runtime& runtime_;
  Shape shape_;
  Count batch_;
  Count maps_; // of the whole mini-batch
  Pieces<float> input_;
  Pieces<float> output_;
  Pieces<float> sums_; // before the activation
  Array<float> biases_;
  Array<float> weights_;
  Pieces<float> d_output_;
  Pieces<float> d_sums_;
  Array<Gradient> gradients_;
};

Count largest_batch(Count bytes) {
  Count per_image = sizeof(float) * pixels;
  for (const Shape& shape : shapes) {
    bytes -= (sizeof(float) + sizeof(Gradient)) * shape.parameters();
    per_image += 4 * sizeof(float) * shape.outputs();
  }
  return bytes / per_image;
}

class Cnn : public Workload {
public:
  explicit Cnn(const Config& config)
      : batch_(sizing.n(config, 1, largest_batch)), steps_(config[steps]) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const auto images = runtime.allocate<float>(batch_ * pixels, {Flow::input});
    std::vector<Layer> layers;
    layers.reserve(shapes.size());
    for (const Shape& shape : shapes) {
      layers.emplace_back(runtime, shape, batch_, layers.empty() ? images : layers.back().output());
    }

    ReferenceNetwork reference{runtime};
    for (Count step = 0; step < steps_; ++step) {
      const Samples samples{runtime, step * batch_};
      runtime.fill(images, [&](Count i) { return samples.pixel(i); });
      runtime.prefetch_async(images, Processor::gpu);
      train(layers, samples);
      runtime.synchronize();
      verifier.check_against("error", layers.back().error(),
                             [&] { return reference.train(samples, batch_); });
    }

    for (Count i = 0; i < shapes.size(); ++i) {
      verifier.check_against(shapes[i].name_of("weights"), layers[i].weights(),
                             [&] { return reference.layer(i).weights(); });
      verifier.check_against(shapes[i].name_of("biases"), layers[i].biases(),
                             [&] { return reference.layer(i).biases(); });
    }
  }

private:
  /// 23 launches: 9 forward, 1 for the error and 13 backward.
  static void train(const std::vector<Layer>& layers, const Samples& samples) {
    std::ranges::for_each(layers, &Layer::forward);
    layers.back().compare(samples);
    layers.back().add_up_gradients();
    for (Count next = layers.size() - 1; next > 0; --next) {
      layers[next - 1].take_error_from(layers[next]);
      layers[next - 1].add_up_gradients();
    }
    std::for_each(layers.rbegin(), layers.rend(), std::mem_fn(&Layer::learn));
  }

  Count batch_;
  Count steps_;
};

const Registered registered = workload_seam.add<Cnn>(
    model, "Trains a small network on 28 x 28 images: many short kernels, and a CPU turn a step.");

} // namespace
} // namespace laegis::workloads::cnn

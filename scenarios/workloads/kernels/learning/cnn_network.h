#pragma once

#include "scenarios/workloads/common/random_input.h"
#include "scenarios/workloads/kernels/learning/exponential.h"

#include <cmath>

/// The network that the cnn workload trains, and the reference that trains it on the host.
namespace laegis::workloads::cnn {

constexpr Count pixels = Count{28} * 28;
constexpr Count digits = 10;

/// A layer slides each of its filters over each plane of its input, which gives one map.
struct Shape {
  std::string_view name;
  Count planes;
  Count height;
  Count width;
  Count filters;
  Count filter_height;
  Count filter_width;
  Count stride;

  constexpr Count plane_size() const { return height * width; }
  constexpr Count taps() const { return filter_height * filter_width; }
  constexpr Count map_width() const { return (width - filter_width) / stride + 1; }
  constexpr Count map_size() const { return ((height - filter_height) / stride + 1) * map_width(); }
  constexpr Count outputs() const { return planes * filters * map_size(); }
  constexpr Count parameters() const { return filters * (taps() + 1); }
  std::string name_of(std::string_view part) const {
    return std::string{name}.append(" ").append(part);
  }
};

constexpr std::array<Shape, 3> shapes{{{"convolution", 1, 28, 28, 6, 5, 5, 1},
                                       {"subsampling", 6, 24, 24, 1, 4, 4, 4},
                                       {"dense", 1, 1, 216, digits, 1, 216, 1}}};

inline RandomInput initial_weights(const Runtime& runtime, const Shape& shape) {
  return {runtime, shape.name_of("weights"), shape.filters * shape.taps()};
}
inline RandomInput initial_biases(const Runtime& runtime, const Shape& shape) {
  return {runtime, shape.name_of("biases"), shape.filters};
}

/// Generated images and their labels, from the `first` on.
class Samples {
public:
  Samples(const Runtime& runtime, Count first)
      : pixels_(runtime.random("images")), labels_(runtime.random("labels")), first_(first) {}

  float pixel(Count index) const { return pixels_.real(first_ * pixels + index); }
  float target(Count image, Count digit) const {
    return labels_.below(digits, first_ + image) == digit ? 1.0F : 0.0F;
  }

private:
  RandomStream pixels_;
  RandomStream labels_;
  Count first_;
};

constexpr float sigmoid(float x) { return 1 / (1 + exponential(-x)); }

/// A sum of one term for each map. It is fixed point, in two's complement, so that the order of
/// the atomic additions does not matter.
using Gradient = std::uint64_t;
constexpr float gradient_scale = 0x1p30F;

inline Gradient to_gradient(float term) {
  return static_cast<Gradient>(std::llrint(term * gradient_scale));
}

/// What a step adds to a weight or a bias.
constexpr float correction(Gradient sum, Count batch) {
  constexpr float learning_rate = 0.1F;
  const float total = static_cast<float>(static_cast<std::int64_t>(sum)) / gradient_scale;
  return learning_rate * total / static_cast<float>(batch);
}

/// One image at a time, from a formula for the input that each tap of each output reads.
class ReferenceLayer {
public:
  using Values = std::vector<float>;

  template <class Wiring>
  ReferenceLayer(const Runtime& runtime, const Shape& shape, Wiring input_of)
      : taps_(shape.taps()), map_size_(shape.map_size()),
        weights_(initial_weights(runtime, shape).plain()),
        biases_(initial_biases(runtime, shape).plain()), weight_sums_(weights_.size()),
        bias_sums_(biases_.size()), wiring_(shape.outputs() * taps_) {
    for (Count i = 0; i < wiring_.size(); ++i) {
      wiring_[i] = input_of(i / taps_, i % taps_);
    }
  }

  const Values& weights() const { return weights_; }
  const Values& biases() const { return biases_; }

  Values forward(const Values& in) const {
    Values out(wiring_.size() / taps_);
    for (Count o = 0; o < out.size(); ++o) {
      const Count filter = o / map_size_ % biases_.size();
      float sum = 0;
      for (Count tap = 0; tap < taps_; ++tap) {
        sum += weights_[filter * taps_ + tap] * in[wiring_[o * taps_ + tap]];
      }
      out[o] = sigmoid(sum + biases_[filter]);
    }
    return out;
  }

  /// Adds to the gradients, and returns the error of the sums whose sigmoids are `in`.
  Values backward(const Values& in, const Values& error) {
    Values passed(in.size());
    for (Count map = 0; map < error.size() / map_size_; ++map) {
      const Count filter = map % biases_.size();
      Values weight_terms(taps_);
      float bias_term = 0;
      for (Count o = map * map_size_; o < (map + 1) * map_size_; ++o) {
        bias_term += error[o];
        for (Count tap = 0; tap < taps_; ++tap) {
          weight_terms[tap] += error[o] * in[wiring_[o * taps_ + tap]];
          passed[wiring_[o * taps_ + tap]] += weights_[filter * taps_ + tap] * error[o];
        }
      }
      bias_sums_[filter] += to_gradient(bias_term);
      for (Count tap = 0; tap < taps_; ++tap) {
        weight_sums_[filter * taps_ + tap] += to_gradient(weight_terms[tap]);
      }
    }
    for (Count i = 0; i < in.size(); ++i) {
      passed[i] = passed[i] * in[i] * (1 - in[i]);
    }
    return passed;
  }

  void learn(Count batch) {
    for (Count i = 0; i < weights_.size(); ++i) {
      weights_[i] += correction(std::exchange(weight_sums_[i], 0), batch);
    }
    for (Count i = 0; i < biases_.size(); ++i) {
      biases_[i] += correction(std::exchange(bias_sums_[i], 0), batch);
    }
  }

private:
  Count taps_;
  Count map_size_;
  Values weights_;
  Values biases_;
  std::vector<Gradient> weight_sums_;
  std::vector<Gradient> bias_sums_;
  std::vector<Count> wiring_;
};

class ReferenceNetwork {
public:
  explicit ReferenceNetwork(const Runtime& runtime)
      : layers_{{{runtime, shapes[0], convolution_input},
                 {runtime, shapes[1], subsampling_input},
                 {runtime, shapes[2], dense_input}}} {}

  const ReferenceLayer& layer(Count index) const { return layers_.at(index); }

  /// Takes one step, and returns the error of each output for each image.
  std::vector<float> train(const Samples& samples, Count batch) {
    auto& [convolution, subsampling, dense] = layers_;
    std::vector<float> errors;
    std::vector<float> image(pixels);
    for (Count index = 0; index < batch; ++index) {
      for (Count i = 0; i < pixels; ++i) {
        image[i] = samples.pixel(index * pixels + i);
      }
      const std::vector<float> features = convolution.forward(image);
      const std::vector<float> pooled = subsampling.forward(features);
      std::vector<float> error = dense.forward(pooled);
      for (Count digit = 0; digit < digits; ++digit) {
        error[digit] = samples.target(index, digit) - error[digit];
      }
      convolution.backward(image, subsampling.backward(features, dense.backward(pooled, error)));
      errors.insert(errors.end(), error.begin(), error.end());
    }
    for (ReferenceLayer& layer : layers_) {
      layer.learn(batch);
    }
    return errors;
  }

private:
  static Count convolution_input(Count output, Count tap) {
    return (output / 24 % 24 + tap / 5) * 28 + output % 24 + tap % 5;
  }
  static Count subsampling_input(Count output, Count tap) {
    return (output / 6 * 4 + tap / 4) * 24 + output % 6 * 4 + tap % 4;
  }
  static Count dense_input(Count /*output*/, Count tap) { return tap; }

  std::array<ReferenceLayer, 3> layers_;
};

} // namespace laegis::workloads::cnn

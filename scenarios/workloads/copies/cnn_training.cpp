#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/copies/roofline.h"
#include "scenarios/workloads/copies/round_trip.h"

namespace laegis::workloads::cnn_training {
namespace {

const Model cnn_training = workload_seam.model("cnn-training");
const Param<Count> batch{cnn_training, "workload.batch", "64", {"1", "65536"}, "Images of a step."};
const Choice precision{cnn_training,
                       "workload.precision",
                       {"fp32", "amp", "fp16"},
                       "amp computes in 16 bits, but casts its 32-bit images and weights first."};
const Roofline::Parameters rates{cnn_training};

// CIFAR-100.
constexpr Count image_side = 32;
constexpr Count colours = 3;
constexpr Count classes = 100;
constexpr Count image_values = colours * image_side * image_side;
constexpr Bytes label_size = 8_B;
constexpr Bytes loss_size = 4_B;

/// A training step of VGG16 with batch normalisation, one kernel for each operator.
class Vgg16Step {
public:
  /// The sizes of a number as it is kept, and as it is computed on.
  Vgg16Step(Count images, Bytes stored, Bytes operand)
      : images_(images), stored_(stored), operand_(operand) {
    struct Group {
      Count convolutions;
      Count channels;
    };
    cast(forward_, images * image_values);
    for (const Group group : {Group{2, 64}, {2, 128}, {3, 256}, {3, 512}, {3, 512}}) {
      for (Count i = 0; i < group.convolutions; ++i) {
        convolution(group.channels);
      }
      pool();
    }
    for (const Count width : {Count{4096}, Count{4096}}) {
      weighted("linear", width, 1);
      pointwise("relu", 2, 3);
      pointwise("dropout", 2, 2);
    }
    weighted("linear", classes, 1);
    pointwise("softmax", 2, 3);
    pointwise("loss", 1, 1);
  }

  Count parameters() const { return parameters_; }

  std::vector<Operation> operations() const {
    std::vector<Operation> all = forward_;
    all.insert(all.end(), backward_.rbegin(), backward_.rend());
    // SGD. Each of its kernels reads two numbers for every parameter, and writes one.
    for (const char* name : {"weight decay", "momentum", "update"}) {
      all.push_back({name, 2 * parameters_, stored_ * 3 * parameters_});
    }
    return all;
  }

private:
  Count activations() const { return images_ * channels_ * side_ * side_; }

  void convolution(Count channels) {
    weighted("convolution", channels, 9);
    pointwise("batch norm", 3, 5);
    parameters_ += 2 * channels;
    pointwise("relu", 2, 3);
  }

  void weighted(const std::string& name, Count channels, Count taps) {
    const bool is_first = parameters_ == 0; // nothing needs the images' gradient
    const Count inputs = activations();
    const Count weights = channels_ * taps * channels;
    const Count flops = 2 * weights * images_ * side_ * side_;
    channels_ = channels;
    parameters_ += weights + channels;
    const Bytes traffic = operand_ * (inputs + weights + activations());

    cast(forward_, weights);
    forward_.push_back({name, flops, traffic});
    cast(backward_, weights);
    backward_.push_back({name + ", weights' gradient", flops, traffic});
    if (!is_first) {
      backward_.push_back({name + ", backward", flops, traffic});
    }
    pointwise("bias", 2, 1);
  }

  void pool() {
    const Count inputs = activations();
    side_ /= 2;
    const Bytes traffic = operand_ * (inputs + activations());
    forward_.push_back({"pool", 0, traffic});
    backward_.push_back({"pool, backward", 0, traffic});
  }

  /// Bound by memory: it reads or writes the activations so many times in each direction.
  void pointwise(const std::string& name, Count passes, Count passes_backward) {
    forward_.push_back({name, 0, operand_ * activations() * passes});
    backward_.push_back({name + ", backward", 0, operand_ * activations() * passes_backward});
  }

  void cast(std::vector<Operation>& pass, Count values) const {
    if (stored_ != operand_) {
      pass.push_back({"cast", 0, (stored_ + operand_) * values});
    }
  }

  Count images_;
  Bytes stored_;
  Bytes operand_;
  Count side_ = image_side;
  Count channels_ = colours;
  Count parameters_ = 0;
  std::vector<Operation> forward_;
  std::vector<Operation> backward_; // the last runs first
};

class CnnTraining : public Workload {
public:
  explicit CnnTraining(const Config& config)
      : batch_(config[batch]), stored_(config[precision] == "fp16" ? 2_B : 4_B),
        operand_(config[precision] == "fp32" ? 4_B : 2_B), roofline_(config, rates, operand_) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    const Vgg16Step network{batch_, stored_, operand_};
    const std::vector<Operation> operations = network.operations();
    const RoundTrip images{runtime, "images", MemoryKind::pageable,
                           stored_ * image_values * batch_};
    const RoundTrip labels{runtime, "labels", MemoryKind::pageable, label_size * batch_};
    const auto load_batch = [&](Count number) {
      images.write_source(number);
      labels.write_source(number);
    };
    const auto step = [&](Count number) {
      images.upload();
      labels.upload();
      roofline_.launch_each(runtime, operations);
      load_batch(number + 1);
      labels.download(loss_size); // stands for the loss, which nothing computes
    };

    load_batch(0);
    runtime.measure(false);
    step(0);
    runtime.measure(true);
    runtime.await_other_tenants();
    const Time start = runtime.now();
    step(1);
    runtime.report(rate_figure("images", static_cast<double>(batch_), runtime.now() - start));
    runtime.report({"parameters", network.parameters()});
    Roofline::report(runtime, operations);

    runtime.measure(false);
    for (const RoundTrip* input : {&images, &labels}) {
      input->download();
      input->check_destination(verifier, 1);
    }
  }

private:
  Count batch_;
  Bytes stored_;
  Bytes operand_;
  Roofline roofline_;
};

const Registered registered = workload_seam.add<CnnTraining>(
    cnn_training,
    "A step of VGG16 on CIFAR-100. Its copies are real; its kernels only take their time.");

} // namespace
} // namespace laegis::workloads::cnn_training

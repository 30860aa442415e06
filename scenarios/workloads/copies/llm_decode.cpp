#include "scenarios/workloads/copies/rate_figure.h"
#include "scenarios/workloads/copies/roofline.h"
#include "scenarios/workloads/copies/round_trip.h"
#include "scenarios/workloads/copies/tensor_parallel.h"

namespace laegis::workloads::llm_decode {
namespace {

const Model llm_decode = workload_seam.model("llm-decode");
const Param<Count> batch{
    llm_decode, "workload.batch", "8", {"1", "4096"}, "Requests, which each get one token."};
const Choice precision{llm_decode,
                       "workload.precision",
                       {"bf16", "int4"},
                       "Of the layers' weights. The arithmetic and all else have 16 bits."};
const Param<Count> context_tokens{
    llm_decode, "workload.context", "200", {"1", "8192"}, "Tokens of each request so far."};
const Param<bool> graph{llm_decode, "workload.graph", false,
                        "All the kernels go in one launch, as in a CUDA graph."};
const Roofline::Parameters rates{llm_decode};

// Llama-3-8B.
constexpr Count layers = 32;
constexpr Count hidden = 4096;
constexpr Count key_heads = 8; // which 32 heads of queries share
constexpr Count key_width = key_heads * 128;
constexpr Count feed_forward = 14336;
constexpr Count vocabulary = 128256;

constexpr Bytes operand = 2_B;
constexpr Bytes index_size = 8_B;
constexpr Count tokens_per_cache_block = 16;

/// A decode step, with the kernels fused as serving engines have them. On several GPUs it is one
/// GPU's part, with the heads and the matrices split as Megatron-LM splits them.
class LlamaStep {
public:
  LlamaStep(Count requests, Count context, bool quantised, Count gpus)
      : requests_(requests), gpus_(gpus) {
    const Bytes partial_sums = operand * hidden * requests;
    pointwise("embedding", 2 * hidden);
    parameters += vocabulary * hidden;
    for (Count layer = 0; layer < layers; ++layer) {
      norm();
      project("qkv", hidden, (hidden + 2 * key_width) / gpus, quantised);
      pointwise("rotary", 2 * (hidden + key_width) / gpus);
      pointwise("cache", 4 * key_width / gpus);
      operations.push_back({"attention", 4 * hidden * context * requests / gpus,
                            operand * 2 * ((key_width * context + hidden) / gpus) * requests});
      project("output", hidden / gpus, hidden, quantised);
      operations.back().shared = partial_sums;
      norm();
      project("gate and up", hidden, 2 * feed_forward / gpus, quantised);
      pointwise("silu", 3 * feed_forward / gpus);
      project("down", feed_forward / gpus, hidden, quantised);
      operations.back().shared = partial_sums;
    }
    norm();
    project("logits", hidden, vocabulary / gpus, false);
    pointwise("sample", vocabulary / gpus);
    operations.back().shared =
        index_size * 2 * requests; // each request's best token, and its score
  }

  std::vector<Operation> operations;
  Count parameters = 0;

private:
  void project(const std::string& name, Count inputs, Count outputs, bool quantised) {
    constexpr Count group = 128; // 4-bit weights that share a 16-bit scale and a 4-bit zero
    const Count weights = inputs * outputs;
    const Bytes stored =
        quantised ? Bytes{(4 * weights + 20 * (weights / group)) / 8} : operand * weights;
    operations.push_back(
        {name, 2 * weights * requests_, stored + operand * (inputs + outputs) * requests_});
    parameters += weights * gpus_;
  }

  /// It also adds the residual.
  void norm() {
    pointwise("norm", 4 * hidden);
    parameters += hidden;
  }

  /// Bound by memory: it reads and writes so many numbers for each request.
  void pointwise(const std::string& name, Count values) {
    operations.push_back({name, 0, operand * values * requests_});
  }

  Count requests_;
  Count gpus_;
};

class LlmDecode : public Workload {
public:
  explicit LlmDecode(const Config& config)
      : batch_(config[batch]), context_(config[context_tokens]), as_graph_(config[graph]),
        is_quantised_(config[precision] == "int4"), roofline_(config, rates, operand) {}

  void run(Runtime& runtime, Verifier& verifier) override {
    if (key_heads % runtime.gpu_count() != 0) {
      runtime.machine().context.config.refuse(
          "gpu.count", "llm-decode splits 8 heads of keys, so it takes 1, 2, 4 or 8 GPUs");
    }
    const LlamaStep network{batch_, context_, is_quantised_, runtime.gpu_count()};
    TensorParallel gpus{runtime, roofline_, network.operations, as_graph_};
    const auto input = [&](const char* name, Count per_request) {
      return RoundTrip{runtime, name, MemoryKind::pinned, index_size * per_request * batch_};
    };
    const std::array inputs{input("tokens", 1), input("positions", 1), input("cache slots", 1),
                            input("lengths", 1),
                            input("cache blocks", divide_up(context_, tokens_per_cache_block))};
    const auto step = [&](Count number) {
      for (const RoundTrip& each : inputs) {
        each.write_source(number);
        runtime.copy_async(each.device, each.source);
      }
      gpus.launch();
      inputs.front().download(); // stands for the new tokens, which nothing computes
    };

    runtime.measure(false);
    step(0);
    runtime.measure(true);
    runtime.await_other_tenants();
    const Time start = runtime.now();
    step(1);
    runtime.report(rate_figure("tokens", static_cast<double>(batch_), runtime.now() - start));
    runtime.report({"parameters", network.parameters});
    Roofline::report(runtime, network.operations);

    runtime.measure(false);
    for (const RoundTrip& each : std::span{inputs}.subspan(1)) {
      each.download();
    }
    for (const RoundTrip& each : inputs) {
      each.check_destination(verifier, 1);
    }
  }

private:
  Count batch_;
  Count context_;
  bool as_graph_;
  bool is_quantised_;
  Roofline roofline_;
};

const Registered registered = workload_seam.add<LlmDecode>(
    llm_decode, "A decode step of Llama-3-8B. Its copies are real; its kernels only take their "
                "time. On several GPUs it is tensor-parallel.");

} // namespace
} // namespace laegis::workloads::llm_decode

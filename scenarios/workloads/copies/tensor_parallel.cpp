#include "scenarios/workloads/copies/tensor_parallel.h"

#include "firmware/runtime/scoped_gpu.h"
#include "firmware/runtime/untimed.h"

namespace laegis::workloads {
namespace {

/// Assumed: a collective's kernel is this small, to leave the SMs to others.
constexpr Count exchanging_blocks = 16;

/// Part of a kernel or a graph: it computes, and then shares so many bytes.
struct Stretch {
  Time duration{};
  Bytes shared{};
};

struct Exchanges {
  unsigned gpu;
  std::vector<Array<std::byte>> inboxes;
  std::vector<Stretch> stretches;

  /// Each GPU starts with the next, so that they do not all send to one.
  void send(Block& block, Count first, std::span<const std::byte> bytes) const {
    for (std::size_t step = 1; step < inboxes.size(); ++step) {
      block.store(inboxes[(gpu + step) % inboxes.size()].slice(first, bytes.size()), bytes);
    }
  }
};

// The GPUs do the same work at the same time, so none has to poll for another's flag.
BlockTask compute_and_share(Block& block, const Exchanges& plan) {
  std::vector<std::byte> bytes;
  for (const Stretch& stretch : plan.stretches) {
    block.pause(stretch.duration);
    if (stretch.shared == 0_B) {
      continue;
    }
    bytes.resize(divide_up(stretch.shared.value, exchanging_blocks));
    const Count first = (plan.gpu * exchanging_blocks + block.index()) * bytes.size();
    plan.send(block, first, bytes);
    co_await Block::wait();
    plan.send(block, first, std::span{bytes}.first(1)); // the flag
    co_await Block::wait();
  }
}

} // namespace

TensorParallel::TensorParallel(Runtime& runtime, const Roofline& roofline,
                               std::span<const Operation> operations, bool as_graphs)
    : runtime_(runtime), roofline_(roofline), operations_(operations), as_graphs_(as_graphs) {
  const unsigned gpus = runtime.gpu_count();
  const Bytes slot = std::ranges::max(operations, {}, &Operation::shared).shared;
  const auto allocate = [&](MemoryKind memory_kind) {
    Array<std::byte> array =
        runtime.allocate<std::byte>(memory_kind, (round_up(slot, page_size) * gpus).value);
    array.has_data = false;
    return array;
  };
  for (unsigned gpu = 0; gpus > 1 && gpu < gpus; ++gpu) {
    const ScopedGpu selected{runtime, gpu};
    inboxes_.push_back(allocate(MemoryKind::device));
    for (unsigned peer = 0; peer < gpus; ++peer) {
      runtime.enable_peer(peer);
    }
  }
  if (gpus > 1 && !runtime.has_peer_link()) {
    on_host_ = allocate(MemoryKind::pinned);
  }
}

void TensorParallel::launch() {
  if (inboxes_.empty()) {
    as_graphs_ ? roofline_.launch_graph(runtime_, operations_)
               : roofline_.launch_each(runtime_, operations_);
    return;
  }
  std::vector<Operation> queued;
  for (Operation operation : operations_) {
    const Bytes shared = std::exchange(operation.shared, {});
    queued.push_back(operation);
    if (shared == 0_B) {
      continue;
    }
    const bool has_link = runtime_.has_peer_link();
    if (!has_link) { // a graph cannot wait for the host
      launch_in_order(std::exchange(queued, {}));
      exchange_through_host(shared);
    }
    queued.push_back({"all-reduce", 0, shared * (inboxes_.size() + 1), has_link ? shared : 0_B});
  }
  launch_in_order(queued);
}

void TensorParallel::launch_in_order(std::span<const Operation> operations) {
  const std::size_t together = as_graphs_ ? operations.size() : 1;
  for (std::size_t first = 0; first < operations.size(); first += together) {
    launch_joined(operations.subspan(first, together));
  }
}

void TensorParallel::launch_joined(std::span<const Operation> operations) {
  std::vector<Stretch> stretches(operations.size());
  std::ranges::transform(operations, stretches.begin(), [&](const Operation& operation) {
    return Stretch{roofline_.time_of(operation), operation.shared};
  });
  const bool shares = std::ranges::max(stretches, {}, &Stretch::shared).shared > 0_B;
  runtime_.work(roofline_.dispatch());
  for (unsigned gpu = 0; gpu < inboxes_.size(); ++gpu) {
    const ScopedGpu selected{runtime_, gpu};
    std::optional<Untimed> in_another_process;
    if (gpu > 0) {
      in_another_process.emplace(runtime_);
    }
    runtime_.launch({operations.size() > 1 ? "graph" : operations.front().name,
                     shares ? exchanging_blocks : 1, 256,
                     [plan = std::make_shared<Exchanges>(Exchanges{gpu, inboxes_, stretches})](
                         Block& block) { return compute_and_share(block, *plan); }});
  }
}

void TensorParallel::exchange_through_host(Bytes size) {
  for (unsigned gpu = 0; gpu < inboxes_.size(); ++gpu) {
    const ScopedGpu selected{runtime_, gpu};
    const Count first = (size * gpu).value;
    runtime_.copy_async(on_host_.part(first, size.value), inboxes_[gpu].part(first, size.value));
  }
  runtime_.synchronize();
  for (unsigned gpu = 0; gpu < inboxes_.size(); ++gpu) {
    const ScopedGpu selected{runtime_, gpu};
    const Count all = (size * inboxes_.size()).value;
    runtime_.copy_async(inboxes_[gpu].part(0, all), on_host_.part(0, all));
  }
}

} // namespace laegis::workloads

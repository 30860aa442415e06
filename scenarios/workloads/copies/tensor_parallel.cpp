#include "scenarios/workloads/copies/tensor_parallel.h"

namespace laegis::workloads {

TensorParallel::TensorParallel(Runtime& runtime, const Roofline& roofline,
                               std::span<const Operation> operations, bool as_graphs)
    : runtime_(runtime), roofline_(roofline), operations_(operations), as_graphs_(as_graphs),
      slot_(std::ranges::max(operations, {}, &Operation::shared).shared) {
  const unsigned gpus = runtime.gpu_count();
  for (unsigned gpu = 0; gpus > 1 && gpu < gpus; ++gpu) {
    runtime.select_gpu(gpu);
    inboxes_.push_back(runtime.allocate<std::uint8_t>(MemoryKind::device, (slot_ * gpus).value));
    for (unsigned peer = 0; peer < gpus; ++peer) {
      runtime.enable_peer(peer);
    }
  }
  runtime.select_gpu(0);
}

void TensorParallel::broadcast(const Array<std::uint8_t>& input) {
  for (unsigned gpu = 1; gpu < inboxes_.size(); ++gpu) {
    runtime_.select_gpu(0);
    const Event uploaded = runtime_.record();
    runtime_.select_gpu(gpu);
    runtime_.stream_wait_event({}, uploaded);
    runtime_.copy_async(inboxes_[gpu].part(0, input.size), input);
  }
}

void TensorParallel::launch() {
  std::vector<Operation> stretch;
  for (const Operation& operation : operations_) {
    stretch.push_back(operation);
    if (operation.shared > 0_B && !inboxes_.empty()) {
      launch_on_each(stretch);
      exchange(operation.shared);
      stretch = {{"add parts", 0, operation.shared * (inboxes_.size() + 1)}};
    }
  }
  launch_on_each(stretch);
  runtime_.select_gpu(0);
}

void TensorParallel::launch_on_each(std::span<const Operation> operations) {
  for (unsigned gpu = 0; gpu < runtime_.gpu_count(); ++gpu) {
    runtime_.select_gpu(gpu);
    as_graphs_ ? roofline_.launch_graph(runtime_, operations)
               : roofline_.launch_each(runtime_, operations);
  }
}

void TensorParallel::exchange(Bytes size) {
  const auto slot_of = [&](unsigned gpu, unsigned sender) {
    return inboxes_[gpu].part((slot_ * sender).value, size.value);
  };
  const auto for_each_pair = [&](const auto& call) {
    for (unsigned gpu = 0; gpu < inboxes_.size(); ++gpu) {
      runtime_.select_gpu(gpu);
      for (unsigned other = 0; other < inboxes_.size(); ++other) {
        call(gpu, other);
      }
    }
  };
  std::vector<Event> sent;
  for_each_pair([&](unsigned gpu, unsigned other) {
    if (other != gpu) {
      runtime_.copy_async(slot_of(other, gpu), slot_of(gpu, gpu));
    }
    if (other + 1 == inboxes_.size()) {
      sent.push_back(runtime_.record());
    }
  });
  for_each_pair([&](unsigned gpu, unsigned other) {
    if (other != gpu) {
      runtime_.stream_wait_event({}, sent[other]);
    }
  });
}

} // namespace laegis::workloads

#pragma once

#include "scenarios/workloads/copies/roofline.h"

namespace laegis::workloads {

/// Runs the same operations on every GPU, each launched by a process of its own. After one whose
/// output is shared, each GPU gets every other's part and adds them up. Over a link, a kernel
/// stores its part in the peers' memory. Without one, the first process copies all the parts
/// through the host.
class TensorParallel {
public:
  TensorParallel(Runtime& runtime, const Roofline& roofline, std::span<const Operation> operations,
                 bool as_graphs);

  /// The first GPU is selected before and after.
  void launch();

private:
  /// One launch on each GPU.
  void launch_joined(std::span<const Operation> operations);
  void launch_in_order(std::span<const Operation> operations);
  void exchange_through_host(Bytes size);

  Runtime& runtime_;
  const Roofline& roofline_;
  std::span<const Operation> operations_;
  bool as_graphs_;
  /// Each has a slot for each GPU's part, and holds no data.
  std::vector<Array<std::byte>> inboxes_;
  Array<std::byte> on_host_;
};

} // namespace laegis::workloads

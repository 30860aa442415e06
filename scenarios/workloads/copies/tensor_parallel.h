#pragma once

#include "scenarios/workloads/copies/roofline.h"

namespace laegis::workloads {

/// Runs the same operations on every GPU. After one whose output is shared, each GPU copies its
/// part to all the others, and adds up those that it gets.
class TensorParallel {
public:
  TensorParallel(Runtime& runtime, const Roofline& roofline, std::span<const Operation> operations,
                 bool as_graphs);

  /// From the first GPU to the others.
  void broadcast(const Array<std::uint8_t>& input);
  /// It leaves the first GPU selected.
  void launch();

private:
  void launch_on_each(std::span<const Operation> operations);
  void exchange(Bytes size);

  Runtime& runtime_;
  const Roofline& roofline_;
  std::span<const Operation> operations_;
  bool as_graphs_;
  Bytes slot_;
  /// Each GPU's has a slot for each GPU's part. They hold nothing that is checked.
  std::vector<Array<std::uint8_t>> inboxes_;
};

} // namespace laegis::workloads

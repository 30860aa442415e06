#pragma once

#include "firmware/runtime/runtime.h"

namespace laegis::workloads {

/// Generated values in [-1, 1), for a kernel and its reference alike. Their mean is zero, so that
/// a long sum stays small enough for each term to show in it.
class RandomInput {
public:
  RandomInput(const Runtime& runtime, std::string_view name, Count size)
      : values_(runtime.random(name)), size_(size) {}

  float operator()(Count index) const { return 2 * values_.real(index) - 1; }

  /// A new managed array, which the CPU has written.
  Array<float> managed(Runtime& runtime, Flow flow = Flow::input) const {
    const auto array = runtime.allocate<float>(size_, {flow});
    runtime.fill(array, *this);
    return array;
  }

  std::vector<float> plain() const {
    std::vector<float> values(size_);
    for (Count i = 0; i < size_; ++i) {
      values[i] = (*this)(i);
    }
    return values;
  }

private:
  RandomStream values_;
  Count size_;
};

} // namespace laegis::workloads

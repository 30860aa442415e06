#pragma once

#include "scenarios/workloads/common/random_input.h"

/// What gemm and syrk share: C = alpha AB + beta C, on square matrices.
namespace laegis::workloads::product {

inline constexpr float alpha = 1.5F;
inline constexpr float beta = 0.75F;

inline std::vector<float> reference(Count n, const RandomInput& a, const std::vector<float>& b,
                                    std::vector<float> c) {
  for (float& element : c) {
    element *= beta;
  }
  for (Count i = 0; i < n; ++i) {
    for (Count k = 0; k < n; ++k) {
      const float factor = alpha * a(i * n + k);
      for (Count j = 0; j < n; ++j) {
        c[i * n + j] += factor * b[k * n + j];
      }
    }
  }
  return c;
}

} // namespace laegis::workloads::product

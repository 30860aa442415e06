#include "check.cuh"

// runtime.cu has its own of each.
static __device__ int counter = 1000;
static __global__ void add(int amount) { counter += amount; }

__device__ int twice(int value) { return 2 * value; }

int other_counter() {
  // clang-format off: nvcc allows these gaps
  add << <1, 1 >> >(1);
  // clang-format on
  int value;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  return value;
}

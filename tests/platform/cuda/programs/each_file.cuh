// Each file that includes this has its own of all that is here.
#pragma once

__constant__ int step = STEP;
static __device__ int counter = 1000 * STEP;

__device__ int stepped(int value) { return value + step * STEP; }
static __global__ void advance() { counter = stepped(counter); }

static int advanced_counter() {
  // clang-format off: nvcc allows these gaps
  advance << <1, 1 >> >();
  // clang-format on
  int value;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  return value;
}

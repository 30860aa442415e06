// Kernels that are each bound by one thing, so that their time can be worked out by hand.
#include "check.cuh"

#include <string>

__global__ void arithmetic(float* result, int turns) {
  float value = threadIdx.x;
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (int i = 0; i < 100; ++i) {
      value = fmaf(value, value, 0.25F);
    }
  }
  result[threadIdx.x] = value;
}

__global__ void chain(int* links, int length) {
  int at = 0;
  for (int i = 0; i < length; ++i) {
    at += links[at] + 64;
  }
  links[1] = at;
}

__global__ void gather(const int* values, int stride, int* result) {
  if (values[thread_index() * stride] != 0) {
    *result = 1;
  }
}

__global__ void tally(int bins) {
  __shared__ int counts[32];
  for (int i = 0; i < 100; ++i) {
    atomicAdd(&counts[threadIdx.x % bins], 1);
  }
}

int main(int, char** argv) {
  const std::string kernel = argv[1];
  const int amount = std::atoi(argv[2]);
  int* memory;
  cudaMalloc(&memory, 1 << 20);
  if (kernel == "arithmetic") {
    arithmetic<<<8, 1024>>>(reinterpret_cast<float*>(memory), amount);
  } else if (kernel == "chain") {
    chain<<<1, 1>>>(memory, amount);
  } else if (kernel == "tally") {
    tally<<<1, 1024>>>(amount);
  } else if (kernel == "download") {
    char* array = managed<char>(amount);
    cudaMemset(array, 1, amount);
    cudaMemcpy(new char[amount], array, amount, cudaMemcpyDefault);
  } else if (kernel == "resident") {
    chain<<<4, 1, amount>>>(memory + 1024, 100);
  } else {
    gather<<<4, 256>>>(memory, amount, memory);
  }
}

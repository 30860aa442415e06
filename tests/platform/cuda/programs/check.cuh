#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(...)                                                                                 \
  do {                                                                                             \
    if (!(__VA_ARGS__)) {                                                                          \
      std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__);                                \
      std::exit(1);                                                                                \
    }                                                                                              \
  } while (false)

template <class T>
T* managed(size_t count) {
  T* array;
  CHECK(cudaMallocManaged(&array, count * sizeof(T)) == cudaSuccess);
  return array;
}

inline __device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

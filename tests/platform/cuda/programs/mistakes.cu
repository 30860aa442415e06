// Makes the mistake that its argument names. The tests find each line by its comment.
#include "check.cuh"

#include <cassert>
#include <string>

__global__ void write_at(int* values, int shift) {
  values[thread_index() + shift] = 1; // global
}
__global__ void read_shared(int* result, int shift) {
  __shared__ int tile[32];
  tile[threadIdx.x] = shift;
  __syncthreads();
  *result = tile[threadIdx.x + shift]; // shared
}
__global__ void insist(int limit) {
  assert(threadIdx.x < limit); // assertion
}
__global__ void await(volatile int* flag) {
  while (*flag == 0) {} // endless
}

int main(int, char** argv) {
  const std::string mistake = argv[1];
  int* values;
  cudaMalloc(&values, 100 * sizeof(int));
  write_at<<<1, 1>>>(values, 1);
  std::printf("so far\n");
  if (mistake == "freed") {
    cudaFree(values);
  }
  if (mistake == "past" || mistake == "freed") {
    write_at<<<2, 64>>>(values, 0);
  } else if (mistake == "before") {
    write_at<<<1, 32>>>(values, -2);
  } else if (mistake == "host-pointer") {
    write_at<<<1, 1>>>(new int, 0);
  } else if (mistake == "shared") {
    read_shared<<<1, 32>>>(values, 1);
  } else if (mistake == "assertion") {
    insist<<<1, 32>>>(9);
  } else if (mistake == "endless-kernel") {
    await<<<1, 1>>>(values);
  } else if (mistake == "device-pointer") {
    return values[3];
  } else if (mistake == "abort") {
    std::abort();
  }
  for (volatile bool forever = mistake == "endless-host"; forever;) {}
  while (mistake == "endless-calls") {
    cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
  return mistake == "exit" ? 3 : 0;
}

// histogram [MIB]: counts bytes with shared memory and atomics, between explicit copies.
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int bins = 256;

__global__ void count(const unsigned char* bytes, size_t size, unsigned* totals) {
  __shared__ unsigned own[bins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[bytes[i]], 1);
  }
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], own[threadIdx.x]);
}

int main(int argc, char** argv) {
  std::vector<unsigned char> bytes(size_t(argc > 1 ? std::atoi(argv[1]) : 4) << 20);
  std::vector<unsigned> expected(bins);
  for (unsigned char& byte : bytes) {
    ++expected[byte = std::rand()];
  }

  unsigned char* on_gpu;
  unsigned* totals;
  cudaMalloc(&on_gpu, bytes.size());
  cudaMalloc(&totals, bins * sizeof(unsigned));
  cudaMemset(totals, 0, bins * sizeof(unsigned));
  cudaMemcpy(on_gpu, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  count<<<512, bins>>>(on_gpu, bytes.size(), totals);
  std::vector<unsigned> found(bins);
  cudaMemcpy(found.data(), totals, bins * sizeof(unsigned), cudaMemcpyDeviceToHost);

  std::printf("the histogram is %s\n", found == expected ? "right" : "WRONG");
  return found != expected;
}

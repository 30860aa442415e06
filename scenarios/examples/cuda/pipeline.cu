// pipeline [STREAMS]: overlaps copies with kernels, and times that with events.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void scale(int* values, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    values[i] *= 3;
  }
}

int main(int argc, char** argv) {
  constexpr int size = 2 << 20;
  std::vector<cudaStream_t> streams(argc > 1 ? std::atoi(argv[1]) : 4);
  int* host;
  int* device;
  cudaMallocHost(&host, size * sizeof(int));
  cudaMalloc(&device, size * sizeof(int));
  for (int i = 0; i < size; ++i) {
    host[i] = i;
  }
  cudaEvent_t start;
  cudaEvent_t end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);

  cudaEventRecord(start);
  for (size_t i = 0; i < streams.size(); ++i) {
    const size_t first = size * i / streams.size();
    const int part = size * (i + 1) / streams.size() - first;
    cudaStreamCreate(&streams[i]);
    cudaMemcpyAsync(device + first, host + first, part * sizeof(int), cudaMemcpyDefault,
                    streams[i]);
    scale<<<(part + 255) / 256, 256, 0, streams[i]>>>(device + first, part);
    cudaMemcpyAsync(host + first, device + first, part * sizeof(int), cudaMemcpyDefault,
                    streams[i]);
  }
  cudaEventRecord(end); // the default stream waits for the others
  cudaEventSynchronize(end);

  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, end);
  int wrong = 0;
  for (int i = 0; i < size; ++i) {
    wrong += host[i] != 3 * i;
  }
  std::printf("%.3f ms in %zu streams, %d wrong\n", milliseconds, streams.size(), wrong);
  return wrong != 0;
}

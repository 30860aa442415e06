#define STEP 3
#include "check.cuh"
#include "each_file.cuh"

#include <chrono>
#include <fstream>
#include <numeric>
#include <thread>
#include <vector>

__constant__ int weights[4] = {1, 2, 3, 4};

__device__ int twice(int value);
int other_counter();

static __global__ void add(int index) { counter += twice(weights[index]); }
__global__ void greet(const char letter) {
  printf("%c%02d %s %.2f %lld%%\n", letter, threadIdx.x, "of", 0.5, 1LL << 40);
}
__global__ void append(int* digits, int digit, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
  *digits = *digits * 10 + digit;
}
__global__ void fill_even(int* values) { values[2 * thread_index()] = 1; }

void check_symbols() {
  add<<<1, 1>>>(3);
  const int weight = 50;
  cudaMemcpyToSymbol(weights, &weight, sizeof weight, 3 * sizeof weight);
  add<<<1, 1>>>(3);
  int value;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  CHECK(value == 3000 + 8 + 100 && advanced_counter() == value + 9 && other_counter() == 2004);
}

void check_copies() {
  constexpr size_t size = 70001;
  std::vector<char> pageable(size);
  char* kinds[4] = {pageable.data(), managed<char>(size)};
  cudaMallocHost(&kinds[2], size);
  cudaMalloc(&kinds[3], size);
  char first = 0;
  for (char* from : kinds) {
    for (char* to : kinds) {
      std::vector<char> sent(size / 2);
      std::iota(sent.begin(), sent.end(), ++first);
      const std::vector<char> expected = sent;
      cudaMemcpyAsync(from + 1, sent.data(), sent.size(), cudaMemcpyDefault);
      std::fill(sent.begin(), sent.end(), 0); // it has been taken by now
      cudaMemcpyAsync(to + size / 2 + 1, from + 1, sent.size(), cudaMemcpyDefault);
      cudaMemcpy(sent.data(), to + size / 2 + 1, sent.size(), cudaMemcpyDefault);
      CHECK(sent == expected);
    }
  }
  for (char* to : {kinds[1], kinds[2], kinds[3]}) {
    cudaMemset(to, 1, size);
    cudaMemset(to + 3, 2, 40000);
    cudaMemcpy(pageable.data(), to, size, cudaMemcpyDefault);
    CHECK(std::accumulate(pageable.begin(), pageable.end(), 0) == size + 40000 && pageable[2] == 1);
  }
  CHECK(cudaGetLastError() == cudaSuccess);
}

void check_streams() {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  const long long millisecond = gpu.clockRate;
  int* digits;
  cudaMalloc(&digits, sizeof(int));
  cudaStream_t blocking, apart;
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);

  append<<<1, 1>>>(digits, 0, 0);
  cudaEventRecord(start, blocking);
  append<<<1, 1, 0, blocking>>>(digits, 2, 2 * millisecond);
  append<<<1, 1>>>(digits, 3, millisecond);
  append<<<1, 1, 0, blocking>>>(digits, 4, 0);
  cudaEventRecord(end, blocking);
  append<<<1, 1, 0, apart>>>(digits, 1, millisecond / 2);
  cudaStreamWaitEvent(apart, end);
  append<<<1, 1, 0, apart>>>(digits, 5, 0);
  CHECK(cudaEventQuery(end) == cudaErrorNotReady);
  while (cudaStreamQuery(apart) == cudaErrorNotReady) {}

  int order;
  float elapsed;
  cudaMemcpy(&order, digits, sizeof order, cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&elapsed, start, end);
  CHECK(order == 12345 && elapsed > 3 && elapsed < 3.3F);
}

void check_prefetch() {
  cudaStream_t apart;
  cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
  int* digits;
  cudaMalloc(&digits, sizeof(int));
  char* array = managed<char>(1 << 16);
  append<<<1, 1>>>(digits, 0, 5'000'000);
  cudaMemPrefetchAsync(array, 1 << 16, 0, apart);
  cudaStreamSynchronize(apart);
  CHECK(cudaStreamQuery(0) == cudaErrorNotReady);
  cudaDeviceSynchronize();
}

void check_sharing_a_page() {
  int* values = managed<int>(1024);
  fill_even<<<2, 256>>>(values);
  for (int i = 1; i < 1024; i += 2) {
    values[i] = 2;
  }
  cudaDeviceSynchronize();
  CHECK(std::accumulate(values, values + 1024, 0) == 512 * 3);
}

void check_errors() {
  append<<<1, 2000>>>(nullptr, 0, 0);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration && cudaGetLastError() == cudaSuccess);
  void* memory;
  char bytes[17] = {};
  CHECK(cudaMalloc(&memory, size_t{1} << 42) == cudaErrorMemoryAllocation);
  cudaMalloc(&memory, 16);
  CHECK(cudaMemcpy(memory, bytes, 17, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  CHECK(cudaFree(memory) == cudaSuccess && cudaFree(memory) == cudaErrorInvalidValue);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
}

void check_files_and_clocks() {
  constexpr int size = 50000;
  char* out = managed<char>(size);
  char* in = managed<char>(size);
  cudaMemset(out, 'x', size);
  std::ofstream{"bytes"}.write(out, size);
  CHECK(std::fread(in, 1, size, std::fopen("bytes", "r")) == size && in[size - 1] == 'x');

  using namespace std::chrono;
  const auto before = steady_clock::now();
  std::this_thread::sleep_for(seconds{3});
  CHECK(duration_cast<milliseconds>(steady_clock::now() - before).count() == 3000);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    std::printf("[%s]", argv[i]);
  }
  greet<<<1, 2>>>('t');
  cudaDeviceSynchronize();
  std::printf("%d\n", GIVEN);
  check_symbols();
  check_copies();
  check_streams();
  check_prefetch();
  check_sharing_a_page();
  check_errors();
  check_files_and_clocks();
}

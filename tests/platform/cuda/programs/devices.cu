// Uses two GPUs. Its argument says whether they are to have a link.
#include "check.cuh"

#include <cstring>
#include <thread>
#include <vector>

constexpr int count = 100000;
constexpr size_t bytes = count * sizeof(int);

__device__ int launches;
__constant__ int term;

__global__ void add(int* to, const int* from) {
  if (const int i = thread_index(); i < count) {
    to[i] = from[i] + term;
  }
  if (thread_index() == 0) {
    ++launches;
  }
}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}

void launch_add(int* to, const int* from, cudaStream_t stream = nullptr) {
  add<<<count / 256 + 1, 256, 0, stream>>>(to, from);
}

bool holds(const int* array, int value) {
  std::vector<int> found(count);
  CHECK(cudaMemcpy(found.data(), array, bytes, cudaMemcpyDefault) == cudaSuccess);
  return found == std::vector<int>(count, value);
}

void check_peer_access(int* on[2], bool has_link) {
  int can = -1;
  CHECK(cudaDeviceCanAccessPeer(&can, 0, 1) == cudaSuccess && can == has_link);
  cudaSetDevice(0);
  CHECK(cudaDeviceDisablePeerAccess(1) == cudaErrorPeerAccessNotEnabled);
  CHECK(cudaDeviceEnablePeerAccess(1, 0) ==
        (has_link ? cudaSuccess : cudaErrorPeerAccessUnsupported));
  if (has_link) {
    CHECK(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled);
    cudaMemset(on[1], 0, bytes);
    launch_add(on[1], on[1]);
    CHECK(holds(on[1], 1));
  }
  cudaGetLastError();
}

void check_events(int* on[2]) {
  cudaStream_t streams[2];
  cudaEvent_t events[2];
  for (int device : {0, 1}) {
    cudaSetDevice(device);
    cudaStreamCreate(&streams[device]);
    cudaEventCreate(&events[device]);
  }
  CHECK(cudaEventRecord(events[0], streams[1]) == cudaErrorInvalidResourceHandle);
  launch_add(on[0], on[0], streams[0]);
  CHECK(cudaGetLastError() == cudaErrorInvalidResourceHandle);

  cudaSetDevice(0);
  cudaMemsetAsync(on[0], 0, bytes, streams[0]);
  spin<<<1, 1, 0, streams[0]>>>(1000000);
  launch_add(on[0], on[0], streams[0]);
  cudaEventRecord(events[0], streams[0]);
  cudaSetDevice(1);
  cudaDeviceSynchronize();
  CHECK(cudaEventQuery(events[0]) == cudaErrorNotReady); // that was the other device's
  cudaStreamWaitEvent(streams[1], events[0]);
  cudaMemcpyPeerAsync(on[1], 1, on[0], 0, bytes, streams[1]);
  launch_add(on[1], on[1], streams[1]);
  CHECK(holds(on[1], 11));
}

void check_managed() {
  int* shared = managed<int>(count);
  std::memset(shared, 0, bytes);
  CHECK(cudaMemPrefetchAsync(shared, bytes, 0) == cudaSuccess);
  for (int device : {1, 0, 1}) {
    cudaDeviceSynchronize();
    cudaSetDevice(device);
    launch_add(shared, shared);
  }
  cudaDeviceSynchronize();
  CHECK(shared[0] == 21 && shared[count - 1] == 21);
}

int main(int, char** argv) {
  int devices = 0;
  CHECK(cudaGetDeviceCount(&devices) == cudaSuccess && devices == 2);
  CHECK(cudaSetDevice(2) == cudaErrorInvalidDevice);
  int* on[2];
  for (int device : {0, 1}) {
    const int own_term = device == 0 ? 1 : 10;
    cudaSetDevice(device);
    cudaMalloc(&on[device], bytes);
    cudaMemcpyToSymbol(term, &own_term, sizeof own_term);
  }
  std::thread{[] {
    int device = -1;
    CHECK(cudaGetDevice(&device) == cudaSuccess && device == 0);
  }}.join();
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, on[1]) == cudaSuccess && attributes.device == 1);
  if (std::strcmp(argv[1], "trespass") == 0) {
    launch_add(on[0], on[0]);
    return cudaDeviceSynchronize();
  }

  // A copy without a stream orders the work of both devices.
  cudaSetDevice(0);
  spin<<<1, 1>>>(100000);
  launch_add(on[0], on[0]);
  cudaSetDevice(1);
  cudaMemcpyPeer(on[1], 1, on[0], 0, bytes);
  launch_add(on[1], on[1]);
  launch_add(on[1], on[1]);
  CHECK(holds(on[1], 21) && holds(on[0], 1));
  for (int device : {0, 1}) {
    int own_launches = 0;
    cudaSetDevice(device);
    cudaMemcpyFromSymbol(&own_launches, launches, sizeof own_launches);
    CHECK(own_launches == device + 1);
  }
  check_peer_access(on, std::strcmp(argv[1], "link") == 0);
  check_events(on);
  check_managed();
}

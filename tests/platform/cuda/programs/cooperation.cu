#include "check.cuh"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void reverse(int* values, int live) {
  __shared__ int first[64];
  extern __shared__ int second[];
  if (threadIdx.x >= live) {
    return; // and no longer counts at a barrier
  }
  first[threadIdx.x] = values[thread_index()];
  __syncthreads();
  second[threadIdx.x] = first[live - 1 - threadIdx.x];
  const int odd = __syncthreads_count(threadIdx.x % 2);
  values[thread_index()] = second[threadIdx.x] + 1000 * odd;
}

__global__ void exchange(int4* shuffled, uint4* voted, double* sums) {
  const int lane = threadIdx.x;
  shuffled[lane] = {__shfl_sync(~0U, lane, 3, 8), __shfl_up_sync(~0U, lane, 2),
                    __shfl_down_sync(~0U, lane, 5, 16), __shfl_xor_sync(~0U, lane, 9)};
  unsigned met;
  if (lane % 2 == 0) {
    met = __shfl_xor_sync(~0U, lane, 1);
    voted[lane].y = __ballot_sync(0x55555555, lane < 8);
  } else {
    voted[lane].y = __any_sync(0xaaaaaaaa, lane == 31) + 2 * __all_sync(0xaaaaaaaa, lane < 31);
    met = __shfl_xor_sync(~0U, 100 + lane, 1);
  }
  voted[lane].x = met;
  voted[lane].z = __match_any_sync(~0U, lane / 4);
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  double sum = lane + 0.5;
  for (int step = 4; step > 0; step /= 2) {
    sum += tile.shfl_xor(sum, step);
  }
  sums[lane] = sum;
}

/// One lane adds for its warp, and the others pass a variable that they never set.
__global__ void aggregate(int* count) {
  int first;
  if (threadIdx.x % 32 == 0) {
    first = atomicAdd(count, 32);
  }
  count[1 + __shfl_sync(~0U, first, 0) + threadIdx.x % 32] = 1;
}

struct Totals {
  int lock, guarded, least, most;
  unsigned tickets, wrapped, bits, blocks_done;
  unsigned long long large;
  float real;
  int sum_of_parts;
};

__global__ void contend(Totals* totals, int* owners, int* parts) {
  const int i = thread_index();
  owners[atomicAdd(&totals->tickets, 1)] = i;
  atomicMin(&totals->least, -i);
  atomicMax(&totals->most, i);
  atomicInc(&totals->wrapped, 99);
  atomicOr(&totals->bits, 1U << i % 20);
  atomicAdd(&totals->large, 1ULL << 33);
  atomicAdd(&totals->real, 0.5F);
  if (threadIdx.x < 3) { // lanes of one warp, too, take turns
    while (atomicCAS(&totals->lock, 0, 1) != 0) {}
    *static_cast<volatile int*>(&totals->guarded) += 1;
    __threadfence();
    atomicExch(&totals->lock, 0);
  }
  if (threadIdx.x == 0) {
    parts[blockIdx.x * 1024] = blockIdx.x;
    __threadfence();
    if (atomicAdd(&totals->blocks_done, 1) == gridDim.x - 1) {
      for (int block = 0; block < gridDim.x; ++block) {
        totals->sum_of_parts += parts[block * 1024];
      }
    }
  }
}

/// Each access depends on the order of those before it, and the compiler cannot see that.
__global__ void keep_order(int* a, int* b, int* seen) {
  const int i = thread_index();
  const int before = a[i];
  b[i] = 7;
  seen[2 * i] = before;
  seen[2 * i + 1] = a[i];
  atomicAdd(&a[i], 1);
  b[i] = 20;
  atomicAdd(&a[i], 1);
}

void check_barriers() {
  int* values = managed<int>(128);
  for (int i = 0; i < 128; ++i) {
    values[i] = i;
  }
  reverse<<<2, 64, 50 * sizeof(int)>>>(values, 50);
  cudaDeviceSynchronize();
  for (int i = 0; i < 128; ++i) {
    CHECK(values[i] == (i % 64 < 50 ? i / 64 * 64 + 49 - i % 64 + 25000 : i));
  }
}

void check_warps() {
  auto* shuffled = managed<int4>(32);
  auto* voted = managed<uint4>(32);
  auto* sums = managed<double>(32);
  int* count = managed<int>(65);
  aggregate<<<1, 64>>>(count);
  exchange<<<1, 32>>>(shuffled, voted, sums);
  cudaDeviceSynchronize();
  CHECK(count[0] == 64 && count[64] == 1);
  for (int lane = 0; lane < 32; ++lane) {
    CHECK(shuffled[lane].x == lane / 8 * 8 + 3);
    CHECK(shuffled[lane].y == (lane < 2 ? lane : lane - 2));
    CHECK(shuffled[lane].z == (lane % 16 < 11 ? lane + 5 : lane));
    CHECK(shuffled[lane].w == (lane ^ 9));
    CHECK(voted[lane].x == (lane % 2 == 0 ? 101 + lane : lane - 1));
    CHECK(voted[lane].y == (lane % 2 == 0 ? 0x55 : 1));
    CHECK(voted[lane].z == 15U << lane / 4 * 4);
    CHECK(sums[lane] == lane / 8 * 64 + 32);
  }
}

void check_atomics() {
  constexpr int blocks = 20;
  constexpr int threads = blocks * 96;
  auto* totals = managed<Totals>(1);
  int* owners = managed<int>(threads);
  contend<<<blocks, threads / blocks>>>(totals, owners, managed<int>(blocks * 1024));
  cudaDeviceSynchronize();
  CHECK(totals->guarded == 3 * blocks && totals->sum_of_parts == blocks * (blocks - 1) / 2);
  CHECK(totals->least == 1 - threads && totals->most == threads - 1);
  CHECK(totals->wrapped == threads % 100 && totals->bits == 0xfffff);
  CHECK(totals->large == threads * (1ULL << 33) && totals->real == threads / 2);
  long long owned = 0;
  for (int ticket = 0; ticket < threads; ++ticket) {
    owned += 1LL * owners[ticket] * owners[ticket];
  }
  CHECK(owned == (threads - 1LL) * threads * (2 * threads - 1) / 6);
}

void check_order() {
  constexpr int size = 4096;
  int* values = managed<int>(size);
  int* seen = managed<int>(2 * size);
  for (int i = 0; i < size; ++i) {
    values[i] = -i;
  }
  // A read then hits where a write faults.
  cudaMemAdvise(values, size * sizeof(int), cudaMemAdviseSetReadMostly, 0);
  keep_order<<<size / 128, 128>>>(values, values, seen);
  cudaDeviceSynchronize();
  for (int i = 0; i < size; ++i) {
    CHECK(seen[2 * i] == -i && seen[2 * i + 1] == 7 && values[i] == 21);
  }
}

int main() {
  check_barriers();
  check_warps();
  check_atomics();
  check_order();
}

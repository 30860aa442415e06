// The groups within a block. A grid cannot be synchronised.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDA__
namespace cooperative_groups {

struct thread_block {
  static __device__ void sync() { __syncthreads(); }
  static __device__ unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __device__ unsigned num_threads() { return size(); }
  static __device__ unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 group_dim() { return blockDim; }
  static __device__ dim3 dim_threads() { return blockDim; }
};

template <unsigned Size, class Parent = void>
class thread_block_tile {
  static_assert(Size <= 32 && (Size & (Size - 1)) == 0, "laegis cc supports tiles of up to a warp");

public:
  static __device__ void sync() { __syncwarp(lanes()); }
  static __device__ constexpr unsigned size() { return Size; }
  static __device__ constexpr unsigned num_threads() { return Size; }
  static __device__ unsigned thread_rank() { return __laegis_lane() % Size; }
  __device__ unsigned meta_group_rank() const { return parent_rank_ / Size; }
  __device__ unsigned meta_group_size() const { return (parent_size_ + Size - 1) / Size; }

  static __device__ int any(int predicate) { return __any_sync(lanes(), predicate); }
  static __device__ int all(int predicate) { return __all_sync(lanes(), predicate); }
  static __device__ unsigned ballot(int predicate) {
    return __ballot_sync(lanes(), predicate) >> first_lane();
  }
  template <class T>
  static __device__ T shfl(T value, int rank) {
    return __shfl_sync(lanes(), value, rank, Size);
  }
  template <class T>
  static __device__ T shfl_up(T value, unsigned delta) {
    return __shfl_up_sync(lanes(), value, delta, Size);
  }
  template <class T>
  static __device__ T shfl_down(T value, unsigned delta) {
    return __shfl_down_sync(lanes(), value, delta, Size);
  }
  template <class T>
  static __device__ T shfl_xor(T value, unsigned flipped) {
    return __shfl_xor_sync(lanes(), value, flipped, Size);
  }

  __device__ thread_block_tile(unsigned parent_rank, unsigned parent_size)
      : parent_rank_(parent_rank), parent_size_(parent_size) {}
  template <class Other>
  __device__ operator thread_block_tile<Size, Other>() const {
    return {parent_rank_, parent_size_};
  }

private:
  static __device__ unsigned first_lane() { return __laegis_lane() - thread_rank(); }
  static __device__ unsigned lanes() { return ~0U >> (32 - Size) << first_lane(); }

  unsigned parent_rank_;
  unsigned parent_size_;
};

inline __device__ thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return {parent.thread_rank(), parent.size()};
}

template <class Group>
__device__ void sync(const Group& group) {
  group.sync();
}

__LAEGIS_LACKING_TYPE(grid_group, "cooperative launches");
__LAEGIS_LACKING_CALL(this_grid, "cooperative launches");

} // namespace cooperative_groups
#endif

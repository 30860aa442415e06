// All of a warp's functions, in terms of the simulator's three.
#pragma once

extern "C" {
__device__ unsigned __laegis_shuffle(unsigned mask, unsigned value, unsigned lane)
    __attribute__((convergent));
__device__ unsigned __laegis_ballot(unsigned mask, int predicate) __attribute__((convergent));
__device__ unsigned __laegis_active_mask() __attribute__((convergent));
}

static inline __device__ unsigned __laegis_lane() { return __nvvm_read_ptx_sreg_laneid(); }
static inline __device__ unsigned __activemask() { return __laegis_active_mask(); }
static inline __device__ void __syncwarp(unsigned mask = ~0U) { __laegis_ballot(mask, 0); }

static inline __device__ unsigned __ballot_sync(unsigned mask, int predicate) {
  return __laegis_ballot(mask, predicate);
}
static inline __device__ int __any_sync(unsigned mask, int predicate) {
  return __laegis_ballot(mask, predicate) != 0;
}
static inline __device__ int __all_sync(unsigned mask, int predicate) {
  return __laegis_ballot(mask, !predicate) == 0;
}

template <class T>
__device__ T __laegis_from_lane(unsigned mask, T value, unsigned lane) {
  unsigned words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (unsigned& word : words) {
    word = __laegis_shuffle(mask, word, lane);
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
__device__ T __shfl_sync(unsigned mask, T value, int lane, int width = 32) {
  return __laegis_from_lane(mask, value, (__laegis_lane() & -width) | (lane & (width - 1)));
}
template <class T>
__device__ T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned own = __laegis_lane();
  return __laegis_from_lane(mask, value, (own & (width - 1)) >= delta ? own - delta : own);
}
template <class T>
__device__ T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned own = __laegis_lane();
  return __laegis_from_lane(mask, value, (own & (width - 1)) + delta < width ? own + delta : own);
}
template <class T>
__device__ T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32) {
  const unsigned own = __laegis_lane();
  const unsigned other = own ^ (flipped & 31);
  return __laegis_from_lane(mask, value, other <= (own | (width - 1)) ? other : own);
}

template <class T>
__device__ unsigned __match_any_sync(unsigned mask, T value) {
  unsigned same = 0;
  for (unsigned left = __laegis_ballot(mask, 1); left != 0; left &= left - 1) {
    same |= __laegis_from_lane(mask, value, __ffs(left) - 1) == value ? left & -left : 0;
  }
  return same;
}

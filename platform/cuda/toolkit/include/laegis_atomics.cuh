// There is one GPU, and host code never runs beside it, so the three scopes are the same.
#pragma once

#define __LAEGIS_ATOMIC(name, T, ...)                                                              \
  static inline __device__ T name(T* address, T value) { return __VA_ARGS__; }                     \
  static inline __device__ T name##_block(T* address, T value) { return name(address, value); }    \
  static inline __device__ T name##_system(T* address, T value) { return name(address, value); }
#define __LAEGIS_FETCH(name, T, operation)                                                         \
  __LAEGIS_ATOMIC(name, T, __atomic_##operation(address, value, __ATOMIC_RELAXED))
#define __LAEGIS_SWAP(name, T)                                                                     \
  static inline __device__ T name(T* address, T compared, T value) {                               \
    __atomic_compare_exchange_n(address, &compared, value, false, __ATOMIC_RELAXED,                \
                                __ATOMIC_RELAXED);                                                 \
    return compared;                                                                               \
  }
#define __LAEGIS_INTEGER_ATOMICS(T)                                                                \
  __LAEGIS_FETCH(atomicAdd, T, fetch_add)                                                          \
  __LAEGIS_FETCH(atomicSub, T, fetch_sub)                                                          \
  __LAEGIS_FETCH(atomicMin, T, fetch_min)                                                          \
  __LAEGIS_FETCH(atomicMax, T, fetch_max)                                                          \
  __LAEGIS_FETCH(atomicAnd, T, fetch_and)                                                          \
  __LAEGIS_FETCH(atomicOr, T, fetch_or)                                                            \
  __LAEGIS_FETCH(atomicXor, T, fetch_xor)                                                          \
  __LAEGIS_FETCH(atomicExch, T, exchange_n)                                                        \
  __LAEGIS_SWAP(atomicCAS, T)                                                                      \
  __LAEGIS_SWAP(atomicCAS_block, T)                                                                \
  __LAEGIS_SWAP(atomicCAS_system, T)

// clang-format off
__LAEGIS_INTEGER_ATOMICS(int)
__LAEGIS_INTEGER_ATOMICS(unsigned)
__LAEGIS_INTEGER_ATOMICS(long long)
__LAEGIS_INTEGER_ATOMICS(unsigned long long)
__LAEGIS_FETCH(atomicAdd, float, fetch_add)
__LAEGIS_FETCH(atomicAdd, double, fetch_add)
__LAEGIS_ATOMIC(atomicExch, float, __int_as_float(atomicExch((int*)address, __float_as_int(value))))
__LAEGIS_ATOMIC(atomicInc, unsigned, __uAtomicInc(address, value))
__LAEGIS_ATOMIC(atomicDec, unsigned, __uAtomicDec(address, value))
// clang-format on

// What device code may call. Clang's own headers name the maths and the intrinsics.
#pragma once

#define __CUDACC__
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION CUDART_VERSION

// clang-format off: each needs those before it
#include <__clang_cuda_math_forward_declares.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>
#include <laegis_libdevice.cuh>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
// clang-format on

extern "C" {
__device__ int printf(const char* format, ...);
__device__ int vprintf(const char* format, const char* arguments);
__device__ void* malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void* pointer) __attribute__((nothrow));
__device__ void __laegis_assertion_failed(const char* text) __attribute__((noreturn));

__device__ inline void __assert_fail(const char* text, const char*, unsigned, const char*) {
  __laegis_assertion_failed(text);
}
}

#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>
#include <laegis_atomics.cuh>
#include <laegis_overloads.cuh>
#include <laegis_warp.cuh>

#define __LAEGIS_CONVERSIONS(variable)                                                             \
  __device__ inline __cuda_builtin_##variable##_t::operator dim3() const { return dim3(x, y, z); } \
  __device__ inline __cuda_builtin_##variable##_t::operator uint3() const { return {x, y, z}; }
__LAEGIS_CONVERSIONS(threadIdx)
__LAEGIS_CONVERSIONS(blockIdx)
__LAEGIS_CONVERSIONS(blockDim)
__LAEGIS_CONVERSIONS(gridDim)

// CUDA has `min` and `max` of any two numbers, in host code too.
#define __LAEGIS_MIN_MAX(where, A, B)                                                              \
  static inline where decltype((A)0 + (B)0) min(A a, B b) { return b < a || a != a ? b : a; }      \
  static inline where decltype((A)0 + (B)0) max(A a, B b) { return b > a || a != a ? b : a; }
#define __LAEGIS_MIN_MAX_OF(A, B)                                                                  \
  __LAEGIS_MIN_MAX(__host__ __device__, A, B)                                                      \
  __LAEGIS_MIN_MAX(__host__ __device__, B, A)                                                      \
  __LAEGIS_MIN_MAX(__host__ __device__, B, B)
__LAEGIS_MIN_MAX(__host__, int, int)
__LAEGIS_MIN_MAX_OF(int, unsigned)
__LAEGIS_MIN_MAX(__host__ __device__, long, long)
__LAEGIS_MIN_MAX_OF(long, unsigned long)
__LAEGIS_MIN_MAX(__host__ __device__, long long, long long)
__LAEGIS_MIN_MAX_OF(long long, unsigned long long)
__LAEGIS_MIN_MAX(__host__ __device__, float, float)
__LAEGIS_MIN_MAX_OF(float, double)

static inline __host__ float rsqrtf(float x) { return 1 / sqrtf(x); }
static inline __host__ double rsqrt(double x) { return 1 / sqrt(x); }

static inline __device__ unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return ((__laegis_u64)high << 32 | low) << shift % 32 >> 32;
}
static inline __device__ unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return ((__laegis_u64)high << 32 | low) >> shift % 32;
}

// No cache is modelled that these hints could steer.
template <class T>
__device__ T __ldg(const T* from) {
  return *from;
}
template <class T>
__device__ T __ldcg(const T* from) {
  return *from;
}
template <class T>
__device__ T __ldcs(const T* from) {
  return *from;
}
template <class T>
__device__ void __stcg(T* to, T value) {
  *to = value;
}
template <class T>
__device__ void __stcs(T* to, T value) {
  *to = value;
}

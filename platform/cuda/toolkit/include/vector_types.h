#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...)
#define __grid_constant__
#else
#define __host__
#define __device__
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __LAEGIS_LACKS(what) __attribute__((unavailable("laegis cc does not support " what)))

// clang-format off
#define __LAEGIS_VECTORS(name, T) \
  typedef struct name##1 { T x; } name##1; \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2; \
  typedef struct name##3 { T x, y, z; } name##3; \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4; \
  static inline __host__ __device__ name##1 make_##name##1(T x) { name##1 v = {x}; return v; } \
  static inline __host__ __device__ name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; } \
  static inline __host__ __device__ name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; } \
  static inline __host__ __device__ name##4 make_##name##4(T x, T y, T z, T w) { name##4 v = {x, y, z, w}; return v; }
// clang-format on

__LAEGIS_VECTORS(char, signed char)
__LAEGIS_VECTORS(uchar, unsigned char)
__LAEGIS_VECTORS(short, short)
__LAEGIS_VECTORS(ushort, unsigned short)
__LAEGIS_VECTORS(int, int)
__LAEGIS_VECTORS(uint, unsigned)
__LAEGIS_VECTORS(long, long)
__LAEGIS_VECTORS(ulong, unsigned long)
__LAEGIS_VECTORS(longlong, long long)
__LAEGIS_VECTORS(ulonglong, unsigned long long)
__LAEGIS_VECTORS(float, float)
__LAEGIS_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

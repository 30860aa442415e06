// The overloads for floats that clang declares, and leaves to the toolkit.
#pragma once

#define __LAEGIS_UNARY(Result, name)                                                               \
  static inline __device__ Result name(float x) { return name##f(x); }
#define __LAEGIS_BINARY(name, Y)                                                                   \
  static inline __device__ float name(float x, Y y) { return name##f(x, y); }

__LAEGIS_UNARY(float, acosh)
__LAEGIS_UNARY(float, asinh)
__LAEGIS_UNARY(float, atanh)
__LAEGIS_UNARY(float, cbrt)
__LAEGIS_UNARY(float, erf)
__LAEGIS_UNARY(float, erfc)
__LAEGIS_UNARY(float, exp2)
__LAEGIS_UNARY(float, expm1)
__LAEGIS_UNARY(float, lgamma)
__LAEGIS_UNARY(float, log1p)
__LAEGIS_UNARY(float, log2)
__LAEGIS_UNARY(float, logb)
__LAEGIS_UNARY(float, nearbyint)
__LAEGIS_UNARY(float, rint)
__LAEGIS_UNARY(float, round)
__LAEGIS_UNARY(float, tgamma)
__LAEGIS_UNARY(float, trunc)
__LAEGIS_UNARY(int, ilogb)
__LAEGIS_UNARY(long, lrint)
__LAEGIS_UNARY(long, lround)
__LAEGIS_UNARY(long long, llrint)
__LAEGIS_UNARY(long long, llround)
__LAEGIS_BINARY(copysign, float)
__LAEGIS_BINARY(fdim, float)
__LAEGIS_BINARY(fmax, float)
__LAEGIS_BINARY(fmin, float)
__LAEGIS_BINARY(hypot, float)
__LAEGIS_BINARY(nextafter, float)
__LAEGIS_BINARY(remainder, float)
__LAEGIS_BINARY(scalbn, int)
__LAEGIS_BINARY(scalbln, long)

static inline __device__ float fma(float x, float y, float z) { return fmaf(x, y, z); }
static inline __device__ float rsqrt(float x) { return rsqrtf(x); }
static inline __device__ double nan(const char*) { return __builtin_nan(""); }
static inline __device__ float nanf(const char*) { return __builtin_nanf(""); }

// The functions of NVIDIA's libdevice that are a few ordinary instructions. The translator has
// the transcendental ones, and refuses by name any other that a program uses.
#pragma once

#define __LAEGIS_NV(Result, name, parameters, ...)                                                 \
  extern "C" __device__ inline Result __nv_##name parameters { return __VA_ARGS__; }

typedef unsigned long long __laegis_u64;

// clang-format off
__LAEGIS_NV(int, abs, (int x), x < 0 ? -x : x)
__LAEGIS_NV(long long, llabs, (long long x), x < 0 ? -x : x)
__LAEGIS_NV(int, min, (int x, int y), x < y ? x : y)
__LAEGIS_NV(int, max, (int x, int y), x > y ? x : y)
__LAEGIS_NV(unsigned, umin, (unsigned x, unsigned y), x < y ? x : y)
__LAEGIS_NV(unsigned, umax, (unsigned x, unsigned y), x > y ? x : y)
__LAEGIS_NV(long long, llmin, (long long x, long long y), x < y ? x : y)
__LAEGIS_NV(long long, llmax, (long long x, long long y), x > y ? x : y)
__LAEGIS_NV(__laegis_u64, ullmin, (__laegis_u64 x, __laegis_u64 y), x < y ? x : y)
__LAEGIS_NV(__laegis_u64, ullmax, (__laegis_u64 x, __laegis_u64 y), x > y ? x : y)
__LAEGIS_NV(int, brev, (int x), __builtin_bitreverse32(x))
__LAEGIS_NV(long long, brevll, (long long x), __builtin_bitreverse64(x))
__LAEGIS_NV(int, clz, (int x), x != 0 ? __builtin_clz(x) : 32)
__LAEGIS_NV(int, clzll, (long long x), x != 0 ? __builtin_clzll(x) : 64)
__LAEGIS_NV(int, ffs, (int x), __builtin_ffs(x))
__LAEGIS_NV(int, ffsll, (long long x), __builtin_ffsll(x))
__LAEGIS_NV(int, popc, (unsigned x), __builtin_popcount(x))
__LAEGIS_NV(int, popcll, (__laegis_u64 x), __builtin_popcountll(x))
__LAEGIS_NV(int, mul24, (int x, int y), (long long)(x << 8 >> 8) * (y << 8 >> 8))
__LAEGIS_NV(unsigned, umul24, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))
__LAEGIS_NV(int, mulhi, (int x, int y), (long long)x * y >> 32)
__LAEGIS_NV(unsigned, umulhi, (unsigned x, unsigned y), (__laegis_u64)x * y >> 32)
__LAEGIS_NV(__laegis_u64, umul64hi, (__laegis_u64 x, __laegis_u64 y), (x >> 32) * (y >> 32) + ((x >> 32) * (unsigned)y >> 32) + ((y >> 32) * (unsigned)x >> 32) +
            (((__laegis_u64)(unsigned)((x >> 32) * y) + (unsigned)((y >> 32) * x) + __nv_umulhi(x, y)) >> 32))
__LAEGIS_NV(long long, mul64hi, (long long x, long long y), __nv_umul64hi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0))
#define __LAEGIS_BYTE(i) (unsigned)(((__laegis_u64)y << 32 | (unsigned)x) >> 8 * (chosen >> 4 * i & 7) & 255) << 8 * i
__LAEGIS_NV(int, byte_perm, (int x, int y, int chosen), __LAEGIS_BYTE(0) | __LAEGIS_BYTE(1) | __LAEGIS_BYTE(2) | __LAEGIS_BYTE(3))
__LAEGIS_NV(int, hadd, (int x, int y), ((long long)x + y) >> 1)
__LAEGIS_NV(int, sad, (int x, int y, int z), (x > y ? x - y : y - x) + z)
__LAEGIS_NV(unsigned, usad, (unsigned x, unsigned y, unsigned z), (x > y ? x - y : y - x) + z)

__LAEGIS_NV(int, float_as_int, (float x), __builtin_bit_cast(int, x))
__LAEGIS_NV(unsigned, float_as_uint, (float x), __builtin_bit_cast(unsigned, x))
__LAEGIS_NV(float, int_as_float, (int x), __builtin_bit_cast(float, x))
__LAEGIS_NV(float, uint_as_float, (unsigned x), __builtin_bit_cast(float, x))
__LAEGIS_NV(__laegis_u64, double_as_longlong, (double x), __builtin_bit_cast(__laegis_u64, x))
__LAEGIS_NV(double, longlong_as_double, (long long x), __builtin_bit_cast(double, x))
__LAEGIS_NV(int, double2hiint, (double x), __nv_double_as_longlong(x) >> 32)
__LAEGIS_NV(int, double2loint, (double x), __nv_double_as_longlong(x))
__LAEGIS_NV(double, hiloint2double, (int high, int low), __nv_longlong_as_double((__laegis_u64)high << 32 | (unsigned)low))
__LAEGIS_NV(float, int2float_rn, (int x), x)
__LAEGIS_NV(float, uint2float_rn, (unsigned x), x)
__LAEGIS_NV(double, int2double_rn, (int x), x)
__LAEGIS_NV(double, uint2double_rn, (unsigned x), x)
__LAEGIS_NV(float, double2float_rn, (double x), x)

// `f` ends the name of a function of floats, and `t` starts that of an intrinsic.
#define __LAEGIS_NV_REALS(T, f, t) \
  __LAEGIS_NV(T, fabs##f, (T x), __builtin_fabs##f(x)) \
  __LAEGIS_NV(T, sqrt##f, (T x), __builtin_sqrt##f(x)) \
  __LAEGIS_NV(T, fmin##f, (T x, T y), __builtin_fmin##f(x, y)) \
  __LAEGIS_NV(T, fmax##f, (T x, T y), __builtin_fmax##f(x, y)) \
  __LAEGIS_NV(T, copysign##f, (T x, T y), __builtin_copysign##f(x, y)) \
  __LAEGIS_NV(T, fma##f, (T x, T y, T z), __builtin_fma##f(x, y, z)) \
  __LAEGIS_NV(T, fma##f##_rn, (T x, T y, T z), __builtin_fma##f(x, y, z)) \
  __LAEGIS_NV(T, t##add_rn, (T x, T y), x + y) \
  __LAEGIS_NV(T, t##sub_rn, (T x, T y), x - y) \
  __LAEGIS_NV(T, t##mul_rn, (T x, T y), x * y) \
  __LAEGIS_NV(T, t##div_rn, (T x, T y), x / y) \
  __LAEGIS_NV(T, t##rcp_rn, (T x), 1 / x) \
  __LAEGIS_NV(T, t##sqrt_rn, (T x), __builtin_sqrt##f(x)) \
  __LAEGIS_NV(T, powi##f, (T x, int y), __nv_pow##f(x, y)) \
  extern "C" __device__ T __laegis_ldexp##f(T, T) __attribute__((const)); \
  __LAEGIS_NV(T, ldexp##f, (T x, int y), __laegis_ldexp##f(x, y)) \
  __LAEGIS_NV(T, scalbn##f, (T x, int y), __laegis_ldexp##f(x, y)) \
  __LAEGIS_NV(T, frexp##f, (T x, int* power), *power = x == 0 || !__builtin_isfinite(x) ? 0 : __nv_logb##f(x) + 1, __nv_ldexp##f(x, -*power)) \
  __LAEGIS_NV(T, modf##f, (T x, T* whole), *whole = __builtin_trunc##f(x), __builtin_isinf(x) ? 0 : x - *whole) \
  __LAEGIS_NV(T, norm3d##f, (T x, T y, T z), __nv_hypot##f(__nv_hypot##f(x, y), z)) \
  __LAEGIS_NV(long long, llrint##f, (T x), __builtin_rint##f(x)) \
  __LAEGIS_NV(long long, llround##f, (T x), __builtin_round##f(x)) \
  __LAEGIS_NV(void, sincos##f, (T x, T* sine, T* cosine), (void)(*sine = __nv_sin##f(x), *cosine = __nv_cos##f(x))) \
  __LAEGIS_NV(void, sincospi##f, (T x, T* sine, T* cosine), (void)(*sine = __nv_sinpi##f(x), *cosine = __nv_cospi##f(x))) \
  __LAEGIS_NV(int, T##2int_rn, (T x), __builtin_rint##f(x)) \
  __LAEGIS_NV(int, T##2int_rd, (T x), __builtin_floor##f(x)) \
  __LAEGIS_NV(int, T##2int_ru, (T x), __builtin_ceil##f(x)) \
  __LAEGIS_NV(int, T##2int_rz, (T x), x) \
  __LAEGIS_NV(long long, T##2ll_rn, (T x), __builtin_rint##f(x)) \
  __LAEGIS_NV(long long, T##2ll_rz, (T x), x) \
  __LAEGIS_NV(T, ll2##T##_rn, (long long x), x) \
  __LAEGIS_NV(T, ull2##T##_rn, (__laegis_u64 x), x) \
  __LAEGIS_NV(unsigned, T##2uint_rd, (T x), x) \
  __LAEGIS_NV(unsigned, T##2uint_rn, (T x), __builtin_rint##f(x)) \
  __LAEGIS_NV(unsigned, T##2uint_rz, (T x), x) \
  __LAEGIS_NV(int, isnan##t, (T x), x != x) \
  __LAEGIS_NV(int, isinf##t, (T x), __builtin_isinf(x)) \
  __LAEGIS_NV(int, signbit##t, (T x), __builtin_signbit(x))
__LAEGIS_NV_REALS(float, f, f)
__LAEGIS_NV_REALS(double, , d)

__LAEGIS_NV(int, finitef, (float x), __builtin_isfinite(x))
__LAEGIS_NV(int, isfinited, (double x), __builtin_isfinite(x))
__LAEGIS_NV(float, saturatef, (float x), __builtin_fminf(__builtin_fmaxf(x, 0), 1))
__LAEGIS_NV(float, frsqrt_rn, (float x), __nv_rsqrtf(x))
__LAEGIS_NV(float, fast_fdividef, (float x, float y), x / y)
__LAEGIS_NV(void, fast_sincosf, (float x, float* sine, float* cosine), (void)(*sine = __nv_fast_sinf(x), *cosine = __nv_fast_cosf(x)))
// clang-format on

// Each function runs on the GPU and natively, on the same seeded inputs.
#include "check.cuh"

#include <cstdint>
#include <random>

#define BOTH __host__ __device__
using Word = uint64_t;

template <class T>
struct Integers {
  static BOTH Word of(Word x, Word y) {
    const T a = x;
    const T b = y;
    const int shift = y % (8 * sizeof(T));
    const T divisor = b == 0 || b == T(-1) ? 7 : b;
    const T results[] = {T(Word(a) + b),
                         T(Word(a) - b),
                         T(Word(a) * b),
                         T(a / divisor),
                         T(a % divisor),
                         T(a / 10),
                         T(a >> shift),
                         T(Word(a) << shift),
                         T(a < b),
                         T(a >= b),
                         a < b ? a : b,
                         a > b ? a : b,
                         T(~a | (b ^ 5)),
                         T(a < 0 ? 0 - Word(a) : a),
                         T(float(a) / 3 > float(b)),
                         T(double(a) / 4)};
    Word hash = 0;
    for (int i = 0; i < 16; ++i) {
      hash = hash * 1099511628211 + results[(i + x) % 16];
    }
    return hash;
  }
};

struct Bits {
  static BOTH Word of(Word x, Word y) {
    const uint32_t a = x;
    const int turn = y % 31 + 1;
    return __builtin_popcountll(x) + 64 * __builtin_clz(a | 1) +
           4096 * __builtin_ctzll(y | 1ULL << 63) + (Word(a << turn | a >> (32 - turn)) << 20) +
           __builtin_bswap64(y) + __builtin_bitreverse32(a) +
           (a > uint32_t(y) ? a - uint32_t(y) : 0);
  }
};

template <class T>
struct Reals {
  static BOTH Word of(Word x, Word y) {
    const T a = int(x % 4001) / T(16) - 125;
    const T b = y % 17 == 0 ? T(NAN) : int(y % 997) / T(8) + T(0.25);
    const T results[] = {a + b,      a / b,        -a,         fabs(a),        sqrt(b),
                         floor(a),   ceil(a),      round(a),   trunc(a),       fmin(a, b),
                         fmax(a, b), fma(a, b, a), fmod(a, b), copysign(b, a), ldexp(a, 3),
                         T(a < b),   T(!(a >= b)), T(a != b),  T(int(a))};
    Word hash = 0;
    for (const T result : results) {
      hash = hash * 31 + (result != result ? 1 : int64_t(result * 4096));
    }
    return hash;
  }
};

/// Each lane takes its own way through these.
struct Branches {
  static BOTH Word of(Word x, Word y) {
    Word steps = 0;
    for (unsigned value = x % 1000 + 1; value != 1; ++steps) {
      value = value % 2 != 0 ? 3 * value + 1 : value / 2;
      if (value == y % 64) {
        break;
      }
      switch (value % 5) {
      case 0: continue;
      case 1: steps += 100; [[fallthrough]];
      case 3:
        for (unsigned i = 0; i < value % 7; ++i) {
          if (steps % 97 == 96) {
            return steps * i;
          }
          steps += i;
        }
      }
    }
    return steps;
  }
};

struct Aggregates {
  struct Item {
    char tag;
    double weight;
    short parts[3];
  };
  static BOTH Item heavier(Item a, Item b) { return a.weight > b.weight ? a : b; }
  static BOTH Word of(Word x, Word y) {
    static const int primes[] = {2, 3, 5, 7, 11};
    Item items[5] = {};
    for (int i = 0; i < 5; ++i) {
      items[(x + i) % 5] = {
          char(y >> i), double(y >> 8 * i & 255), {short(x), short(primes[(y + i) % 5]), short(i)}};
    }
    const auto best = [&](int i) { return heavier(items[i], items[(i + 2) % 5]); }(y % 5);
    const int4 packed = make_int4(best.tag, best.parts[0], best.parts[1], best.parts[2]);
    return packed.x + 3 * packed.y + 5 * packed.z + 7 * packed.w + Word(best.weight);
  }
};

/// The optimiser turns these into operations of its own.
struct Idioms {
  static BOTH Word of(Word x, Word y) {
    long long squares = 0;
    for (int i = 0; i < int(x % 50); ++i) {
      squares += (long long)i * i;
    }
    const float real = __builtin_bit_cast(float, uint32_t(y % 4 == 0 ? x << 23 : x));
    const int sum = short(x) + short(y);
    return 4 * squares + 2 * (!isfinite(real) || real == 0) + (unsigned(sum + 32768) > 65535);
  }
};

struct Intrinsics {
  static BOTH Word of(Word x, Word y) {
#ifdef __CUDA_ARCH__
    return __umul64hi(x, y) + 3 * __mul64hi(x, y) + __byte_perm(x, y, 0x4321) +
           __funnelshift_l(x, y, 8);
#else
    return Word((unsigned __int128)x * y >> 64) +
           3 * Word(__int128(int64_t(x)) * int64_t(y) >> 64) +
           (uint32_t(x) >> 8 | uint32_t(y) << 24) + (uint32_t(y) << 8 | uint32_t(x) >> 24);
#endif
  }
};

struct Job {
  const ulonglong2* inputs;
  Word** results; // a pointer within memory
  int size;
};

template <class Function>
__global__ void apply(Job job) {
  job.size -= thread_index(); // each thread has its own
  if (job.size > 0) {
    const ulonglong2 pair = job.inputs[thread_index()];
    (*job.results)[thread_index()] = Function::of(pair.x, pair.y);
  }
}

template <class Function>
void compare(const Job& job) {
  apply<Function><<<job.size / 100 + 1, 100>>>(job);
  cudaDeviceSynchronize();
  for (int i = 0; i < job.size; ++i) {
    if ((*job.results)[i] != Function::of(job.inputs[i].x, job.inputs[i].y)) {
      std::printf("%s differs at %llx, %llx\n", __PRETTY_FUNCTION__, job.inputs[i].x,
                  job.inputs[i].y);
      std::exit(1);
    }
  }
}

__global__ void transcend(float* singles, double* doubles) {
  const float x = 0.5F;
  const float own[] = {expf(x * threadIdx.x), logf(threadIdx.x + x), sinf(threadIdx.x),
                       powf(x, threadIdx.x)};
  singles[threadIdx.x] = own[threadIdx.x % 4];
  doubles[threadIdx.x] = atan2(1.0, double(threadIdx.x)) + rsqrt(threadIdx.x + 3.0);
}

template <class... Functions>
void compare_all(const Job& job) {
  (compare<Functions>(job), ...);
}

int main() {
  constexpr int size = 2003;
  std::mt19937_64 random{1};
  auto* inputs = managed<ulonglong2>(size);
  const Word edges[] = {0, 1, ~0ULL, 0x7f, 0x80, 0x8000, 0x7fffffff, 0x80000000, 1ULL << 63};
  for (int i = 0; i < size; ++i) {
    inputs[i] = i < 81 ? make_ulonglong2(edges[i / 9], edges[i % 9])
                       : make_ulonglong2(random() >> i % 64, random());
  }
  const Job job{inputs, managed<Word*>(1), size};
  *job.results = managed<Word>(size);
  compare_all<Integers<int8_t>, Integers<uint8_t>, Integers<int16_t>, Integers<uint16_t>,
              Integers<int32_t>, Integers<uint32_t>, Integers<int64_t>, Integers<uint64_t>, Bits,
              Reals<float>, Reals<double>, Branches, Aggregates, Idioms, Intrinsics>(job);

  auto* singles = managed<float>(4);
  auto* doubles = managed<double>(4);
  transcend<<<1, 4>>>(singles, doubles);
  cudaDeviceSynchronize();
  const float known[] = {1, 0.4054651F, 0.9092974F, 0.125F};
  for (int i = 0; i < 4; ++i) {
    CHECK(fabsf(singles[i] - known[i]) < 1e-6F);
  }
  CHECK(fabs(doubles[1] - (M_PI / 4 + 0.5)) < 1e-15);
}

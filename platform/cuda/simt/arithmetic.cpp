#include "platform/cuda/simt/arithmetic.h"

#include "platform/cuda/abi/maths.h"

#include <limits>

namespace laegis::cuda {
namespace {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
/// What adds as T does, but wraps.
template <class T>
using Wrapping = std::conditional_t<std::floating_point<T>, T, Bits<T>>;

constexpr Lanes<LaneMask> lane_bits = [] {
  Lanes<LaneMask> bits{};
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    bits[lane] = 1U << lane;
  }
  return bits;
}();

template <class A, class B, class C, class Function>
void apply_to_lanes(std::byte* __restrict to, const std::byte* a, const std::byte* b,
                    const std::byte* c, std::int64_t immediate) {
  using Result = std::invoke_result_t<Function, A, B, C, std::int64_t>;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    lanes_of<Result>(to)[lane] =
        Function{}(lanes_of<A>(a)[lane], lanes_of<B>(b)[lane], lanes_of<C>(c)[lane], immediate);
  }
}

template <class A, class B, class C, class Function>
LaneFunction over_lanes(Function /*stateless*/) {
  return apply_to_lanes<A, B, C, Function>;
}

template <class T, class Function>
LaneFunction binary(Function /*stateless*/) {
  return over_lanes<T, T, std::uint32_t>(
      [](T a, T b, std::uint32_t, std::int64_t) { return Function{}(a, b); });
}

template <class T, class Function>
LaneFunction comparison(Function /*stateless*/) {
  return binary<T>([](T a, T b) { return Function{}(a, b) ? 1U : 0U; });
}

/// As on a GPU, dividing an integer by zero gives all ones.
template <class T>
T quotient(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0 || (std::is_signed_v<T> && b == T(-1))) {
      return b == 0 ? T(-1) : static_cast<T>(0 - static_cast<Bits<T>>(a));
    }
  }
  return a / b;
}

template <class T>
T remainder_of(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return std::fmod(a, b);
  } else {
    return static_cast<T>(Bits<T>(a) - Bits<T>(quotient(a, b)) * Bits<T>(b));
  }
}

/// Of a number and a NaN, these give the number.
template <class T>
T least(T a, T b) {
  return b < a || a != a ? b : a;
}
template <class T>
T greatest(T a, T b) {
  return b > a || a != a ? b : a;
}

/// A real that does not fit an integer saturates, and a NaN gives 0.
template <class To, class From>
To converted(From value) {
  if constexpr (std::floating_point<From> && std::integral<To>) {
    using Limits = std::numeric_limits<To>;
    if (value != value || value <= From(Limits::min()) || value >= From(Limits::max())) {
      return value != value ? 0 : value > 0 ? Limits::max() : Limits::min();
    }
  }
  return static_cast<To>(value);
}

template <class T>
T reversed(T value) {
  T result = 0;
  for (unsigned bit = 0; bit < 8 * sizeof value; ++bit) {
    result = result << 1 | (value >> bit & 1);
  }
  return result;
}

/// Where only the width matters.
template <class T>
LaneFunction on_bits(Op op) {
  switch (op) {
  case Op::move: return binary<T>([](T a, T) { return a; });
  case Op::bit_and: return binary<T>(std::bit_and<T>{});
  case Op::bit_or: return binary<T>(std::bit_or<T>{});
  case Op::bit_xor: return binary<T>(std::bit_xor<T>{});
  case Op::shift_left: return binary<T>([](T a, T b) { return b < 8 * sizeof a ? a << b : 0; });
  case Op::count_ones: return binary<T>([](T a, T) { return T(std::popcount(a)); });
  case Op::leading_zeros: return binary<T>([](T a, T) { return T(std::countl_zero(a)); });
  case Op::reverse_bits: return binary<T>([](T a, T) { return reversed(a); });
  case Op::select:
    return over_lanes<T, T, std::uint32_t>(
        [](T a, T b, std::uint32_t c, std::int64_t) { return c != 0 ? a : b; });
  default: return nullptr;
  }
}

template <class T>
LaneFunction on_integers(Op op) {
  using U = Bits<T>;
  if (op == Op::index) {
    return over_lanes<std::uint64_t, T, std::uint32_t>(
        [](std::uint64_t base, T index, std::uint32_t, std::int64_t scale) {
          return base + static_cast<std::uint64_t>(index) * static_cast<std::uint64_t>(scale);
        });
  }
  const auto shifted = [](T a, T b) {
    constexpr U last = 8 * sizeof a - 1;
    return U(b) <= last ? a >> b : a >> last >> 1;
  };
  return op == Op::shift_right ? binary<T>(shifted) : on_bits<U>(op);
}

template <class T>
LaneFunction on_reals(Op op) {
  switch (op) {
  case Op::square_root: return binary<T>([](T a, T) { return std::sqrt(a); });
  case Op::multiply_add:
    return over_lanes<T, T, T>([](T a, T b, T c, std::int64_t) { return std::fma(a, b, c); });
  case Op::maths:
    return over_lanes<T, T, std::uint32_t>([](T a, T b, std::uint32_t, std::int64_t function) {
      return static_cast<T>(maths_functions[static_cast<std::size_t>(function)].apply(a, b));
    });
  default: return on_bits<Bits<T>>(op);
  }
}

template <class T>
LaneFunction on_numbers(const Instruction& instruction) {
  using W = Wrapping<T>;
  switch (instruction.op) {
  case Op::add: return binary<W>(std::plus<W>{});
  case Op::subtract: return binary<W>(std::minus<W>{});
  case Op::multiply: return binary<W>(std::multiplies<W>{});
  case Op::divide: return binary<T>([](T a, T b) { return quotient(a, b); });
  case Op::remainder: return binary<T>([](T a, T b) { return remainder_of(a, b); });
  case Op::minimum: return binary<T>([](T a, T b) { return least(a, b); });
  case Op::maximum: return binary<T>([](T a, T b) { return greatest(a, b); });
  case Op::equal: return comparison<W>(std::equal_to<W>{});
  case Op::not_equal: return comparison<W>(std::not_equal_to<W>{});
  case Op::less: return comparison<T>(std::less<T>{});
  case Op::less_or_equal: return comparison<T>(std::less_equal<T>{});
  case Op::convert:
    return with_type(Scalar{instruction.variant}, []<class To>(To) {
      return binary<T>([](T a, T) { return converted<To>(a); });
    });
  default:
    if constexpr (std::integral<T>) {
      return on_integers<T>(instruction.op);
    } else {
      return on_reals<T>(instruction.op);
    }
  }
}

template <class T, class Function>
AtomicOp atomically(Function /*stateless*/) {
  return [](std::byte* element, const std::byte* operands) {
    std::array<T, 2> given{};
    T old;
    std::memcpy(&old, element, sizeof old);
    T fresh;
    if constexpr (std::invocable<Function, T, T>) {
      std::memcpy(given.data(), operands, sizeof old);
      fresh = Function{}(old, given[0]);
    } else {
      std::memcpy(given.data(), operands, sizeof given);
      fresh = Function{}(old, given[0], given[1]);
    }
    std::memcpy(element, &fresh, sizeof fresh);
    std::memcpy(const_cast<std::byte*>(operands), &old, sizeof old); // the buffer is our own
  };
}

template <class T>
AtomicOp atomic_on(AtomicKind kind) {
  using U = Bits<T>;
  using W = Wrapping<T>;
  switch (kind) {
  case AtomicKind::exchange: return atomically<U>([](U, U value) { return value; });
  case AtomicKind::add: return atomically<W>(std::plus<W>{});
  case AtomicKind::subtract: return atomically<W>(std::minus<W>{});
  case AtomicKind::bit_and: return atomically<U>(std::bit_and<U>{});
  case AtomicKind::bit_or: return atomically<U>(std::bit_or<U>{});
  case AtomicKind::bit_xor: return atomically<U>(std::bit_xor<U>{});
  case AtomicKind::minimum: return atomically<T>([](T a, T b) { return least(a, b); });
  case AtomicKind::maximum: return atomically<T>([](T a, T b) { return greatest(a, b); });
  case AtomicKind::increment:
    return atomically<U>([](U old, U most) { return old >= most ? 0 : old + 1; });
  case AtomicKind::decrement:
    return atomically<U>([](U old, U most) { return old == 0 || old > most ? most : old - 1; });
  default:
    return atomically<U>([](U old, U value, U compared) { return old == compared ? value : old; });
  }
}

template <class T>
void blend_as(std::byte* __restrict to, const std::byte* from, LaneMask mask) {
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    const T taken = (mask & lane_bits[lane]) != 0 ? ~T{0} : T{0};
    T& value = lanes_of<T>(to)[lane];
    value = (value & ~taken) | (lanes_of<T>(from)[lane] & taken);
  }
}

} // namespace

LaneFunction lane_function_of(const Instruction& instruction) {
  return with_type(instruction.type, [&]<class T>(T) { return on_numbers<T>(instruction); });
}

AtomicOp atomic_function_of(const Instruction& instruction) {
  return with_type(instruction.type,
                   [&]<class T>(T) { return atomic_on<T>(AtomicKind{instruction.variant}); });
}

void blend(std::byte* to, const std::byte* from, LaneMask mask, bool is_wide) {
  is_wide ? blend_as<std::uint64_t>(to, from, mask) : blend_as<std::uint32_t>(to, from, mask);
}

LaneMask true_lanes(const std::byte* predicate) {
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    mask |= lane_bits[lane] & (lanes_of<std::uint32_t>(predicate)[lane] != 0 ? all_lanes : 0);
  }
  return mask;
}

} // namespace laegis::cuda

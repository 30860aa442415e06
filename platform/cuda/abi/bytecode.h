#pragma once

#include <cstdint>

/// The instructions that `laegis cc` makes of device code. Each acts on the 32 lanes of a warp.
namespace laegis::cuda {

inline constexpr unsigned warp_lanes = 32;

/// A narrower integer is kept zero-extended in the next of these, and a pointer is a u64.
enum class Scalar : std::uint8_t { u32, u64, i32, i64, f32, f64 };

constexpr bool is_wide(Scalar type) {
  return type == Scalar::u64 || type == Scalar::i64 || type == Scalar::f64;
}

enum class Op : std::uint8_t {
  // Lane by lane, on operands of the instruction's type.
  move,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  minimum,
  maximum,
  count_ones,
  leading_zeros,
  reverse_bits,
  square_root,
  multiply_add,
  equal,
  not_equal,
  less,
  less_or_equal,
  select,  // c ? a : b
  convert, // to the Scalar in `variant`
  index,   // a + b * immediate, where a is a pointer
  maths,   // the function of that number in maths.h

  // These read the warp's state.
  identify, // the Identity in `variant`
  clock,
  active_mask,
  barrier_count, // of the threads that brought a true `a` to the last barrier

  // These have effects. An access is of `variant` bytes at a + immediate.
  load,
  load_volatile,
  store,  // b
  atomic, // the AtomicKind in `variant`, with the operand b, and c to compare with
  wait,   // for the warp's loads and atomics, whose results may not be used before
  fence,
  shuffle, // lane b's a, among the lanes of c
  ballot,  // of a, among the lanes of c
  barrier,
  print,  // the format at a, with the arguments packed at b
  fail,   // with the text at a
  jump,   // to the low half of `immediate`
  branch, // there if a, and otherwise to the high half
  exit
};

constexpr bool is_lanewise(Op op) { return op <= Op::maths; }
constexpr bool has_effects(Op op) { return op >= Op::load; }

enum class Identity : std::uint8_t {
  thread_x,
  thread_y,
  thread_z,
  block_x,
  block_y,
  block_z,
  lane
};

enum class AtomicKind : std::uint8_t {
  exchange,
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  increment,
  decrement,
  compare_exchange
};

/// The offset of a register's 32 values in the warp's own file, or with the top bit set, in the
/// launch's file of values that are the same for every thread.
using RegisterId = std::uint32_t;
inline constexpr RegisterId uniform_bit = 1U << 31;
inline constexpr RegisterId zero_register = uniform_bit;
inline constexpr std::uint32_t narrow_register_bytes = warp_lanes * 4;
inline constexpr std::uint32_t wide_register_bytes = warp_lanes * 8;

struct Instruction {
  Op op = Op::move;
  Scalar type = Scalar::u32;
  std::uint8_t variant = 0;
  std::uint8_t cost = 1; // how many of a GPU's instructions it stands for
  RegisterId to = zero_register;
  RegisterId a = zero_register;
  RegisterId b = zero_register;
  RegisterId c = zero_register;
  std::uint32_t site = 0;
  std::int64_t immediate = 0;

  constexpr std::uint32_t target() const { return static_cast<std::uint32_t>(immediate); }
  constexpr std::uint32_t other_target() const {
    return static_cast<std::uint32_t>(immediate >> 32);
  }
};

constexpr bool has_wide_result(const Instruction& instruction) {
  if (instruction.op >= Op::equal && instruction.op <= Op::less_or_equal) {
    return false;
  }
  return instruction.op == Op::index ||
         is_wide(instruction.op == Op::convert ? Scalar{instruction.variant} : instruction.type);
}

/// A pointer's upper bits say which memory it is in.
namespace window {
inline constexpr std::uint64_t reach = std::uint64_t{1} << 40;
inline constexpr std::uint64_t shared = 16 * reach;
inline constexpr std::uint64_t local = 17 * reach;
inline constexpr std::uint64_t parameters = 18 * reach;
inline constexpr std::uint64_t constants = 19 * reach;
inline constexpr std::uint64_t literals = 20 * reach;
/// All that the runtime allocates. The program's own variables come first.
inline constexpr std::uint64_t global = 32 * reach;
inline constexpr std::uint64_t global_size = 16 * reach;
} // namespace window

/// A launch's parameters start with its blockDim and gridDim.
inline constexpr std::uint32_t first_argument_offset = 32;

} // namespace laegis::cuda

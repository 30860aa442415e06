#pragma once

#include "platform/cuda/abi/bytecode.h"

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// A program's device code, as it lies in the executable.
namespace laegis::cuda {

inline constexpr std::string_view image_mark = "laegis cc image ";
/// Raise it when anything in this folder changes its meaning.
inline constexpr std::string_view image_version = "0001";

/// The value of one uniform register: a constant, or `size` bytes of the launch's parameters.
struct Uniform {
  std::uint64_t value_or_offset = 0;
  std::uint32_t size = 0;
  std::uint32_t is_wide = 0;
};

struct Argument {
  std::uint32_t offset;
  std::uint32_t size;
};

struct KernelCode {
  std::string symbol; // mangled, then # and the number of its source file
  std::string name;
  std::vector<Argument> arguments;
  std::vector<Uniform> uniforms;
  std::vector<Instruction> instructions;
  std::uint32_t register_bytes = 0; // of a warp
  std::uint32_t shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t reads_constants = 0;
};

struct Variable {
  std::string symbol;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct Image {
  std::vector<KernelCode> kernels;
  std::vector<std::string> sites; // "file:line"
  std::string literals;
  /// The `__constant__` variables come first, and then those that do not start as zeros.
  std::vector<Variable> variables;
  std::string initial_values;
  std::uint64_t constant_bytes = 0;
  std::uint64_t variable_bytes = 0;
};

/// One list of the fields serves to write them and to read them.
template <class Archive, class T>
void transfer(Archive& archive, T& value) {
  const auto each = [&](auto&... fields) { (transfer(archive, fields), ...); };
  if constexpr (std::is_trivially_copyable_v<T>) {
    archive.bytes(&value, sizeof value);
  } else if constexpr (std::is_same_v<T, KernelCode>) {
    each(value.symbol, value.name, value.arguments, value.uniforms, value.instructions,
         value.register_bytes, value.shared_bytes, value.local_bytes, value.reads_constants);
  } else if constexpr (std::is_same_v<T, Variable>) {
    each(value.symbol, value.offset, value.size);
  } else if constexpr (std::is_same_v<T, Image>) {
    each(value.kernels, value.sites, value.literals, value.variables, value.initial_values,
         value.constant_bytes, value.variable_bytes);
  } else {
    std::uint64_t size = value.size();
    each(size);
    archive.expect(size);
    value.resize(size);
    for (auto& element : value) {
      each(element);
    }
  }
}

struct ImageWriter {
  std::string text;

  void expect(std::uint64_t /*size*/) {}
  void bytes(const void* from, std::size_t size) {
    text.append(static_cast<const char*>(from), size);
  }
};

struct ImageReader {
  std::string_view rest;

  void expect(std::uint64_t size) const {
    if (size > rest.size()) {
      throw std::out_of_range("it ends too soon");
    }
  }
  void bytes(void* to, std::size_t size) {
    expect(size);
    std::memcpy(to, rest.data(), size);
    rest.remove_prefix(size);
  }
};

} // namespace laegis::cuda

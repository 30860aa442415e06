#include "platform/cuda/simt/image_file.h"

#include "models/base/util/errors.h"
#include "platform/cuda/abi/maths.h"

#include <boost/iostreams/device/mapped_file.hpp>

#include <algorithm>
#include <filesystem>

namespace laegis::cuda {
namespace {

constexpr std::uint32_t most_register_bytes = 64 << 20;
constexpr std::uint32_t most_parameter_bytes = 32764 + first_argument_offset;

void require(bool holds, const char* otherwise) {
  if (!holds) {
    throw std::out_of_range(otherwise);
  }
}

bool has_valid_operands(const Instruction& each, std::size_t instructions) {
  switch (each.op) {
  case Op::convert: return each.variant <= static_cast<int>(Scalar::f64);
  case Op::maths: return static_cast<std::uint64_t>(each.immediate) < maths_functions.size();
  case Op::identify: return each.variant <= static_cast<int>(Identity::lane);
  case Op::load:
  case Op::load_volatile:
  case Op::store: return each.variant >= 1 && each.variant <= (is_wide(each.type) ? 8 : 4);
  case Op::atomic: return each.variant <= static_cast<int>(AtomicKind::compare_exchange);
  case Op::jump:
  case Op::branch: return std::max(each.target(), each.other_target()) < instructions;
  default: return each.op <= Op::exit;
  }
}

void check(const KernelCode& code, const Image& image) {
  require(code.register_bytes <= most_register_bytes, "a kernel has too many registers");
  require(!code.instructions.empty() && code.instructions.back().op >= Op::fail,
          "a kernel has no end");
  for (const Argument& argument : code.arguments) {
    require(std::uint64_t{argument.offset} + argument.size <= most_parameter_bytes,
            "a kernel's arguments take more than 32,764 bytes");
  }
  const auto exists = [&](RegisterId id) {
    return id % narrow_register_bytes == 0 &&
           ((id & uniform_bit) != 0 ? id - uniform_bit < code.uniforms.size() * wide_register_bytes
                                    : id < code.register_bytes);
  };
  for (const Instruction& each : code.instructions) {
    require(each.type <= Scalar::f64 && each.site <= image.sites.size() &&
                has_valid_operands(each, code.instructions.size()) &&
                std::ranges::all_of(std::array{each.to, each.a, each.b, each.c}, exists),
            "an instruction is not valid");
  }
}

Image parse(std::string_view bytes) {
  Image image;
  ImageReader reader{bytes};
  transfer(reader, image);
  require(image.constant_bytes <= image.initial_values.size() &&
              image.initial_values.size() <= image.variable_bytes &&
              image.variable_bytes < window::reach,
          "its variables do not fit");
  for (const KernelCode& code : image.kernels) {
    check(code, image);
  }
  image.sites.emplace_back("an unknown line");
  return image;
}

} // namespace

Image read_image(const std::string& program) {
  const std::string remedy = "; build it with `laegis cc SOURCE -o PROGRAM`";
  std::error_code error;
  if (const auto size = std::filesystem::file_size(program, error); error || size == 0) {
    throw InputError(program + ": " + (error ? error.message() : "it is empty") + remedy);
  }
  try {
    const boost::iostreams::mapped_file_source file{program};
    std::string_view rest{file.data(), file.size()};
    const std::size_t mark = rest.find(image_mark);
    if (mark == std::string_view::npos) {
      throw InputError(program + ": it is not a program for the simulator" + remedy);
    }
    rest.remove_prefix(mark + image_mark.size());
    if (!rest.starts_with(image_version)) {
      throw InputError(program + ": another release built it" + remedy + " again");
    }
    return parse(rest.substr(image_version.size()));
  } catch (const std::out_of_range& cause) {
    throw InputError(program + ": its device code cannot be run: " + cause.what());
  } catch (const std::ios_base::failure& cause) {
    throw InputError(program + ": " + cause.what());
  }
}

} // namespace laegis::cuda

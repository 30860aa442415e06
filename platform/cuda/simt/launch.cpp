#include "platform/cuda/simt/launch.h"

namespace laegis::cuda {

DecodedKernel::DecodedKernel(const KernelCode& source) : code(source) {
  instructions.reserve(code.instructions.size());
  for (const Instruction& each : code.instructions) {
    instructions.push_back({each, lane_function_of(each), has_wide_result(each)});
  }
  for (const Argument& argument : code.arguments) {
    parameter_bytes = std::max(parameter_bytes, Bytes{Count{argument.offset} + argument.size});
  }
}

Launch::Launch(const Device& on, const DecodedKernel& decoded, std::vector<std::byte> given,
               Bytes dynamic_shared)
    : device(on), kernel(decoded), parameters(std::move(given)),
      shared_bytes(Bytes{kernel.code.shared_bytes} + dynamic_shared),
      uniforms((kernel.code.uniforms.size() + 1) * wide_register_bytes) {
  parameters.resize(kernel.parameter_bytes.value);
  std::memcpy(block_size.data(), parameters.data(), sizeof block_size);
  std::memcpy(grid_size.data(), &parameters[sizeof block_size], sizeof grid_size);

  std::byte* to = uniforms.data();
  for (const Uniform& uniform : kernel.code.uniforms) {
    std::uint64_t value = uniform.size == 0 ? uniform.value_or_offset : 0;
    if (uniform.size > 0 && uniform.value_or_offset < parameters.size()) {
      std::memcpy(&value, &parameters[uniform.value_or_offset],
                  std::min({std::size_t{uniform.size}, sizeof value,
                            parameters.size() - uniform.value_or_offset}));
    }
    if (uniform.is_wide != 0) {
      std::fill_n(lanes_of<std::uint64_t>(to), warp_lanes, value);
    } else {
      std::fill_n(lanes_of<std::uint32_t>(to), warp_lanes, static_cast<std::uint32_t>(value));
    }
    to += wide_register_bytes;
  }
}

} // namespace laegis::cuda

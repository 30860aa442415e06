#include "models/gpu/command/extension.h"

#include "models/base/config/former_value.h"
#include "models/gpu/interrupt.h"

#include <fmt/format.h>

namespace laegis {
namespace {

const FormerValue former_extension{every_model, "gpu.extension.model", "none"};
const Registered no_extension_registered =
    gpu_extension_seam.add<GpuExtension>(gpu_extension_seam.model("none"), "It adds nothing.");

} // namespace

GpuExtension::GpuExtension(const sc_core::sc_module_name& name, Context& context)
    : Component(name, context), orders("orders", std::bind_front(&GpuExtension::execute, this)) {}

void GpuExtension::add_register(const Register& reg, RegisterFile::Read read,
                                RegisterFile::Write write) {
  const Feature feature{"register", reg.name, reg.offset, reg.help};
  if (Bytes{reg.offset - reg::extension_base} >= reg::window || reg.offset % 8 != 0) {
    refuse(feature, fmt::format("needs an offset that is a multiple of 8, from {:#x} to {:#x}",
                                reg::extension_base, reg::extension_base + reg::window.value - 8));
  }
  add(feature);
  registers.add(reg, std::move(read), std::move(write));
}

void GpuExtension::add_interrupt(const InterruptLine& line) {
  const Feature feature{"interrupt", line.name, line.vector, line.help};
  if (line.vector < InterruptLine::first_vector) {
    refuse(feature, fmt::format("needs a vector from {} up", InterruptLine::first_vector));
  }
  add(feature);
  context().vector_names[line.vector] = line.name;
}

void GpuExtension::interrupt(const InterruptLine& line, Time at) {
  if (!context().vector_names.contains(line.vector)) {
    device_error(name(), fmt::format("the interrupt {} was never added", line.name));
  }
  send_interrupt(host, line.vector, at);
}

void GpuExtension::add(std::uint32_t opcode, Handler handler) {
  const cmd::Info& info = handler.info;
  const Feature feature{"command", info.name, opcode, info.help};
  const auto named = info.fields.empty() ? 0 : 1 + std::ranges::count(info.fields, ',');
  if (static_cast<std::size_t>(named) != handler.fields) {
    refuse(feature, fmt::format("has {} fields, and its info names {}", handler.fields, named));
  }
  add(feature);
  handlers_.emplace(opcode, std::move(handler));
}

void GpuExtension::add(const Feature& feature) {
  for (const Feature& other : features_) {
    if (other.kind == feature.kind && other.number == feature.number) {
      refuse(feature, fmt::format("has the number of {}", other.name));
    }
  }
  features_.push_back(feature);
}

Time GpuExtension::execute(const CustomRequest& request, Time at) {
  const cmd::Custom& command = request.command;
  const auto found = handlers_.find(command.opcode);
  if (found == handlers_.end() || found->second.fields != command.words.size()) {
    device_error(name(),
                 fmt::format("gpu.extension.model is '{}', which has no command {} with {} fields",
                             context().config.get<std::string>("gpu.extension.model"),
                             command.opcode, command.words.size()));
  }
  const Handler& handler = found->second;
  context().probes.custom_command({at, request.channel, handler.info, command.words});
  const Time done = handler.execute(command.words, at);
  // A viewer would not show a span of no length.
  context().probes.span({"gpu.extension", handler.info.name, at, std::max(done, at + 1ns)});
  return done;
}

void GpuExtension::refuse(const Feature& feature, const std::string& cause) const {
  context().config.refuse("gpu.extension.model",
                          fmt::format("its {} {} {}", feature.kind, feature.name, cause));
}

} // namespace laegis

#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/key_port.h"
#include "models/tlm/component.h"
#include "models/tlm/register_file.h"

#include <cstring>

namespace laegis {

/// A unit of one's own in the GPU. It adds its commands, registers and interrupts as it is built.
class GpuExtension : public Component {
public:
  /// For `laegis describe`.
  struct Feature {
    std::string_view kind;
    std::string_view name;
    std::uint64_t number;
    std::string_view help;
  };

  GpuExtension(const sc_core::sc_module_name& name, Context& context);

  /// Its offset lies in the window at `reg::extension_base`.
  void add_register(const Register& reg, RegisterFile::Read read, RegisterFile::Write write = {});

  /// `execute(fields, at)` runs once all before it on its channel is done, and returns when the
  /// channel may go on. Calls from several channels overlap if it waits.
  template <cmd::CustomFields Fields, class Execute>
  void add_command(Execute execute) {
    const auto unpack = [execute](std::span<const std::uint64_t> words, Time at) mutable -> Time {
      Fields fields{};
      if constexpr (!std::is_empty_v<Fields>) {
        std::memcpy(static_cast<void*>(&fields), words.data(), sizeof fields);
      }
      return execute(fields, at);
    };
    add(Fields::opcode, {Fields::info, sizeof(Fields) / 8, unpack});
  }

  void add_interrupt(const InterruptLine& line);
  /// It leaves the GPU at `at`.
  void interrupt(const InterruptLine& line, Time at);

  const std::vector<Feature>& features() const { return features_; }

  RegisterFile registers{"registers"};
  Callee<CustomRequest> orders;
  KeyPort keys;
  Initiator host{"host"};
  Initiator memory{"memory"};

private:
  struct Handler {
    cmd::Info info;
    std::size_t fields;
    std::function<Time(std::span<const std::uint64_t>, Time)> execute;
  };

  void add(std::uint32_t opcode, Handler handler);
  void add(const Feature& feature);
  Time execute(const CustomRequest& request, Time at);
  [[noreturn]] void refuse(const Feature& feature, const std::string& cause) const;

  std::map<std::uint32_t, Handler> handlers_;
  std::vector<Feature> features_;
};

inline const Seam<GpuExtension, const char*, Context&> gpu_extension_seam{
    every_model, "gpu.extension", "none", "A unit that adds commands, registers and interrupts."};

} // namespace laegis

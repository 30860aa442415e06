#pragma once

#include "models/base/config/seam.h"
#include "models/gpu/key_port.h"
#include "models/tlm/component.h"
#include "models/tlm/register_file.h"

namespace laegis {

/// Where the GPU keeps each VA block's IV. A variant provides IV_BANK_SIZE and IV_HEADROOM.
class IvStore : public Component {
public:
  IvStore(const sc_core::sc_module_name& name, Context& context)
      : Component(name, context), requests("requests", std::bind_front(&IvStore::look_up, this)),
        orders("orders", std::bind_front(&IvStore::execute_command, this)) {}

  /// Reads HBM by debug transport.
  using Peek = std::function<void(GpuAddr, ByteSpan)>;
  /// Every valid entry as the GPU would next use it, for `--dump`. It must change nothing.
  virtual std::optional<std::vector<IvEntry>> entries(const Peek& /*peek*/) const {
    return std::nullopt;
  }

  RegisterFile registers{"registers"};
  Callee<IvRequest> requests;
  Callee<CommandRequest> orders;
  KeyPort keys;
  Initiator memory{"memory"};

private:
  /// Calls from several channels overlap if HBM waits.
  virtual Time look_up(IvRequest& request, Time at) = 0;
  /// ADVANCE_IV, and ROTATE_BANK_KEYS once the keys have changed.
  virtual Time execute_command(const CommandRequest& request, Time at) { return obey(request, at); }
  /// Its name in 0.1.
  virtual Time obey(const CommandRequest& /*request*/, Time /*at*/) {
    device_error(name(), "this model does not override execute_command");
  }
};

inline const Seam<IvStore, const char*, Context&> iv_store_seam{
    every_model, "gpu.iv_store", "hbm-bank", "Where the GPU keeps each VA block's IV."};

} // namespace laegis

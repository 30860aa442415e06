#include "platform/audit/driver/driver_error.h"

#include "models/tlm/component.h"

namespace laegis {

void end_as_driver_error(Context& context, std::string cause,
                         std::optional<std::uint64_t> address) {
  if (std::uncaught_exceptions() > 0) {
    return; // the failure that is on its way came first
  }
  if (!context.error) {
    context.error = std::make_exception_ptr(
        RunError{{Status::driver_error, "driver", std::move(cause), address}});
  }
  if (sc_core::sc_get_current_process_b() != nullptr) {
    stop_simulation();
    const sc_core::sc_event never;
    sc_core::wait(never);
  }
}

std::string running_thread() {
  const sc_core::sc_object* process = sc_core::sc_get_current_process_b();
  return process != nullptr ? process->basename() : "";
}

} // namespace laegis

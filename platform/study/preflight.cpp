#include "platform/study/preflight.h"

#include "firmware/runtime/workload.h"
#include "models/tlm/run_systemc.h"
#include "platform/system/system.h"

namespace laegis {

void preflight(const Config& config) {
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);

  Context context{config};
  System system{context};
  Machine machine{system.hal(), context};
  workload_seam.make(context.config, context.config);
  std::unique_ptr<Driver> driver;
  system.hal().spawn("application", [&] {
    driver = driver_seam.make(context.config, machine);
    stop_simulation();
  });
  run_systemc(to_sc(1s));
  if (context.error) {
    std::rethrow_exception(context.error);
  }
}

} // namespace laegis

#include "platform/study/preflight.h"

#include "firmware/runtime/workload.h"
#include "models/tlm/run_systemc.h"
#include "platform/system/system.h"
#include "platform/system/systemc_reports.h"

namespace laegis {

void preflight(const Config& config) {
  silence_systemc_reports();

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

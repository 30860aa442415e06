#include "platform/study/preflight.h"

#include "firmware/runtime/workload.h"
#include "models/tlm/run_systemc.h"
#include "platform/system/system.h"
#include "platform/system/systemc_reports.h"

#include <deque>

namespace laegis {

void preflight(const Config& config) {
  silence_systemc_reports();

  Context context{config.with({{"attestation.model", "none"}})};
  const System system{context};
  std::deque<std::vector<Machine>> gpus; // of each tenant
  std::vector<std::unique_ptr<Driver>> drivers;
  for (const System::Tenant& tenant : system.tenants()) {
    workload_seam.make(tenant.context.config, tenant.context.config);
    std::vector<Machine>& own = gpus.emplace_back();
    for (const System::TenantGpu& gpu : tenant.gpus) {
      own.push_back({gpu.hal, gpu.context});
    }
    const Machine first{own.front().hal, own.front().context, &own};
    first.hal.spawn("application", [&, first] {
      drivers.push_back(driver_seam.make(first.context.config, first));
      if (drivers.size() == system.tenants().size()) {
        stop_simulation();
      }
    });
  }
  run_systemc(to_sc(1s));
  if (context.error) {
    std::rethrow_exception(context.error);
  }
}

} // namespace laegis

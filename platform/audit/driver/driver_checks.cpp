#include "platform/audit/driver/driver_checks.h"

#include "firmware/runtime/wrappers.h"
#include "models/base/config/former_value.h"

namespace laegis {
namespace {

const Param<bool> driver_checks{
    every_model, "driver_checks", true,
    "Whether a driver's misuse of memory, of a translation or of a poll ends the run."};
const FormerValue former_driver_checks{every_model, driver_checks.key(), "false"};

/// Tells the alarm of the calls that the runtime reports as no stage.
class AlarmedDriver : public Wrapper<Driver> {
public:
  AlarmedDriver(std::unique_ptr<Driver> driver, SpinAlarm& alarm)
      : Wrapper(std::move(driver)), alarm_(alarm) {}

  void cpu_fault(VirtAddr address, AccessType access) override {
    in_driver([&] { base().cpu_fault(address, access); });
  }
  void synchronize() override {
    in_driver([&] { base().synchronize(); });
  }
  void advise(VirtAddr first, Bytes size, Advice advice) override {
    in_driver([&] { base().advise(first, size, advice); });
  }
  void prefetch(VirtAddr first, Bytes size, Processor destination) override {
    in_driver([&] { base().prefetch(first, size, destination); });
  }
  void prepare() override {
    in_driver([&] { base().prepare(); });
  }

private:
  void in_driver(const auto& call) {
    alarm_.count_driver_calls(1);
    call();
    alarm_.count_driver_calls(-1);
  }

  SpinAlarm& alarm_;
};

} // namespace

bool DriverChecks::are_wanted(const Config& config) { return config[driver_checks]; }

DriverChecks::DriverChecks(Context& context) : context_(context), polls_(context), alarm_(context) {
  context.probes.stage.listen([this](const StageEdge& edge) {
    if (edge.stage == Stage::launch_call || edge.stage == Stage::other_call) {
      alarm_.count_driver_calls(edge.begins ? 1 : -1);
    }
  });
}

Hal& DriverChecks::watch(unsigned tenant, Machine gpu, Gmmu& gmmu, TargetPort& gpu_memory) {
  auto& [ledger, translations] = tenants_.try_emplace(tenant, context_, tenant).first->second;
  ledger.watch(gpu.context.probes);
  translations.emplace_back(gpu.context, gmmu, gpu_memory);
  return hals_.emplace_back(gpu.hal, ledger, translations, polls_, alarm_);
}

std::unique_ptr<Driver> DriverChecks::load_driver(Machine machine) {
  alarm_.count_driver_calls(1);
  std::unique_ptr<Driver> driver = driver_seam.make(machine.context.config, machine);
  alarm_.count_driver_calls(-1);
  return std::make_unique<AlarmedDriver>(std::move(driver), alarm_);
}

std::optional<Failure> DriverChecks::finish() const {
  std::optional<Failure> first;
  for (const auto& [index, tenant] : tenants_) {
    tenant.ledger.warn_of_leaks();
    for (const TranslationChecker& gpu : tenant.translations) {
      first = first ? first : gpu.unresolved();
    }
  }
  return first;
}

} // namespace laegis

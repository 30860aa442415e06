#include "platform/system/platform.h"

#include "platform/system/run.h"

#include <nlohmann/json.hpp>

namespace laegis {
namespace {

void claim_systemc() {
  static bool claimed = false;
  if (std::exchange(claimed, true)) {
    throw std::logic_error("SystemC elaborates once, so a process can build only one Platform");
  }
  if (sc_core::sc_get_time_resolution().to_string() != "1 ps") {
    throw std::logic_error("a Platform needs SystemC's default time resolution, 1 ps");
  }
}

} // namespace

struct Platform::Parts {
  explicit Parts(Setup setup) : run(std::move(setup)) {}

  Run run;
  bool has_run = false;
};

Platform::Platform(const std::string& scenario, const std::vector<std::string>& sets) {
  Setup setup = Scenario{scenario, sets}.resolve();
  claim_systemc();
  parts_ = std::make_unique<Parts>(std::move(setup));
}

Platform::~Platform() = default;

Context& Platform::context() { return parts_->run.context(); }
TargetPort& Platform::hbm() { return parts_->run.system().hbm().port(); }
TargetPort& Platform::host() { return parts_->run.system().link_from_device(); }

Platform::Result Platform::run() {
  if (std::exchange(parts_->has_run, true)) {
    throw std::logic_error("a Platform runs only once");
  }
  const Outcome outcome = parts_->run.simulate();
  const Json result = parts_->run.result(outcome);
  return {outcome.failure ? outcome.failure->status : Status::ok, result.at("message"),
          context().region.duration(), to_text(result)};
}

} // namespace laegis

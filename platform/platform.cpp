#include "platform/platform.h"

#include "platform/run.h"

#include <nlohmann/json.hpp>

namespace laegis {

struct Platform::Parts {
  Run run;
};

Platform::Platform(const std::string& scenario, const std::vector<std::string>& sets)
    : parts_(new Parts{Run{Scenario{scenario, sets}.resolve()}}) {}

Platform::~Platform() = default;

Context& Platform::context() { return parts_->run.context(); }
TargetPort& Platform::hbm() { return parts_->run.system().hbm().port(); }
TargetPort& Platform::host() { return parts_->run.system().link_from_device(); }

Platform::Result Platform::run() {
  const Outcome outcome = parts_->run.simulate();
  const Json result = parts_->run.result(outcome);
  return {outcome.failure ? outcome.failure->status : Status::ok, result.at("message"),
          context().region.duration(), to_text(result)};
}

} // namespace laegis

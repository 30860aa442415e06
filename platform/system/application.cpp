#include "platform/system/application.h"

#include "firmware/attestation/attest.h"
#include "models/gpu/gpu_parameters.h"
#include "models/sim/attestation.h"
#include "platform/audit/driver/driver_checks.h"

#include <fmt/format.h>

namespace laegis {

Application::Application(Parts parts) : parts_(std::move(parts)) {
  for (const System::TenantGpu& gpu : parts_.tenant.gpus) {
    gpus_.push_back(
        {parts_.checks != nullptr
             ? parts_.checks->watch(parts_.index, {gpu.hal, gpu.context}, gpu.gmmu, gpu.memory)
             : gpu.hal,
         gpu.context});
  }
  parts_.start_line.missing += parts_.predecessor == nullptr ? 1 : 0;
  gpus_.front().hal.spawn("application", [this] { run(); });
}

void Application::run() {
  const std::string& name = parts_.tenant.tenancy.name;
  try {
    run_workload();
  } catch (const RunError& error) {
    Failure failure = error.failure();
    failure.cause = (name.empty() ? "" : fmt::format("in tenant '{}', ", name)) + failure.cause;
    throw RunError(std::move(failure));
  }
  finished_ = true;
  parts_.on_finish();
  if (!name.empty()) {
    gpus_.front().hal.wake(ended_);
  }
}

void Application::wait_at_start_line() {
  Hal& hal = gpus_.front().hal;
  StartLine& line = parts_.start_line;
  hal.synchronize();
  --line.missing;
  hal.wake(line.waiters);
  hal.wait_until(line.waiters, WaitMode::spin, "the other tenants to be ready",
                 [&] { return line.missing == 0; });
}

void Application::run_workload() {
  Hal& hal = gpus_.front().hal;
  Context& context = parts_.tenant.context;
  if (parts_.predecessor != nullptr) {
    take_over_gpus();
  }
  if (attestation::is_on(context.config)) {
    attest();
  }
  const Machine first{hal, gpus_.front().context, &gpus_};
  driver_ = parts_.checks != nullptr ? parts_.checks->load_driver(first)
                                     : driver_seam.make(first.context.config, first);
  runtime_.emplace(Machine{hal, context, &gpus_}, *driver_);
  if (parts_.predecessor == nullptr && !parts_.tenant.tenancy.name.empty()) {
    runtime_->set_start_signal([this] { wait_at_start_line(); });
  }
  verifier_.emplace(*runtime_, context.real_data());
  parts_.workload.run(*runtime_, *verifier_);
  runtime_->synchronize();
  runtime_->await_other_tenants(); // if it has measured nothing, they still wait for it
  warn_of_idle_gpus(runtime_->gpus_used());
}

void Application::warn_of_idle_gpus(Count used) const {
  const std::string& name = parts_.tenant.tenancy.name;
  if (gpus_.size() > std::max<Count>(used, 1)) {
    parts_.tenant.context.warnings.add(
        fmt::format("{} gave work to {} of its {} GPUs",
                    name.empty() ? "the workload" : "tenant '" + name + "'", used, gpus_.size()));
  }
}

void Application::take_over_gpus() {
  Hal& hal = gpus_.front().hal;
  const Application& predecessor = *parts_.predecessor;
  hal.wait_until(predecessor.ended_, WaitMode::sleep, "the tenant before it to end",
                 [&] { return predecessor.finished_; });
  const Time start = hal.now();
  for (const System::TenantGpu& gpu : parts_.tenant.gpus) {
    gpu.take_over();
  }
  parts_.tenant.context.figures.push_back({"scrub_ns", whole_ns(hal.now() - start)});
}

void Application::attest() {
  Hal& hal = gpus_.front().hal;
  const Time start = hal.now();
  for (std::size_t i = 0; i < gpus_.size(); ++i) {
    const System::TenantGpu& gpu = parts_.tenant.gpus[i];
    try {
      gpu.install_secret(attest_gpu(gpus_[i], gpu.serial));
    } catch (const RunError& error) {
      Failure failure = error.failure();
      const bool is_one_of_several = gpu.context.config[gpu_count] > 1;
      failure.cause += is_one_of_several ? fmt::format(" (gpu{})", gpu.serial - 1) : "";
      throw RunError(std::move(failure));
    }
  }
  // The verifier's time is not waited for, or a later tenant's would count in the run's.
  const Time taken = hal.now() - start + verification_time(parts_.tenant.context.config);
  parts_.tenant.context.figures.push_back({"attestation_ns", whole_ns(taken)});
}

std::optional<Failure> Application::mismatch() const {
  std::optional<Failure> failure = finished_ && verifier_ ? verifier_->mismatch() : std::nullopt;
  if (const std::string& name = parts_.tenant.tenancy.name; failure && !name.empty()) {
    failure->cause = fmt::format("in tenant '{}', {}", name, failure->cause);
  }
  return failure;
}

TenantOutcome Application::outcome() {
  const Context& context = parts_.tenant.context;
  TenantOutcome outcome{parts_.tenant.tenancy.name,
                        runtime_ ? runtime_->measured_time() : Time{},
                        {},
                        {},
                        context.figures,
                        context.program};
  if (finished_ && verifier_ && verifier_->checked()) {
    outcome.verified = !verifier_->mismatch();
    outcome.output_sha256 = verifier_->sha256();
  }
  return outcome;
}

void Application::unload() {
  verifier_.reset();
  runtime_.reset();
  driver_.reset();
}

} // namespace laegis

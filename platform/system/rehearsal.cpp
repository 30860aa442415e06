#include "platform/system/rehearsal.h"

#include "platform/io/child_process.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "platform/system/systemc_reports.h"

#include <fmt/format.h>

#include <iterator>
#include <sstream>

namespace laegis {
namespace {

class Rehearsal : public Workload {
public:
  explicit Rehearsal(const Config& config) : workload_(workload_seam.make(config, config)) {}

  void run(Runtime& runtime, Verifier& /*verifier*/) override {
    for (const Count number : workload_->rehearse(runtime)) {
      numbers_ += std::to_string(number) + ' ';
    }
  }
  const std::string& numbers() const { return numbers_; }

private:
  std::unique_ptr<Workload> workload_;
  std::string numbers_;
};

/// One tenant, alone on as many GPUs as it has.
Config without_cc(const Setup& setup, const Config& tenant, Count gpus) {
  std::vector<Setting> settings = setup.preset.settings; // for the models that only plain chooses
  for (const auto& [key, entry] : tenant.entries()) {
    if (entry.source.layer > Layer::preset && !key.starts_with("tenant.")) {
      settings.push_back(entry.source);
      settings.back().key = key;
    }
  }
  const Document plain = load_shipped(ShippedCategory::schemes, "plain");
  settings.insert(settings.end(), plain.settings.begin(), plain.settings.end());
  for (const auto& [key, text] : {std::pair<const char*, std::string>{"data", "timing"},
                                  {"attestation.model", "none"},
                                  {"gpu.count", std::to_string(gpus)}}) {
    settings.push_back({key, text, "the rehearsal"});
  }
  for (Setting& setting : settings) {
    setting.layer = Layer::preset; // whose keys may belong to models that are not chosen
  }
  return Config{settings};
}

std::string rehearse(Config config) {
  // The modules of a user's sc_main, which may not be bound yet, stay behind in the old context.
  sc_core::sc_curr_simcontext = nullptr;
  silence_systemc_reports();
  Context context{std::move(config)};
  Rehearsal rehearsal{context.config};
  System system{context};
  if (const std::optional<Failure> failure = simulate(context, system, rehearsal).failure) {
    throw InputError(fmt::format("the workload's rehearsal without CC failed on this machine: {}",
                                 RunError{*failure}.what()));
  }
  return rehearsal.numbers();
}

std::unique_ptr<Workload> rehearsed_workload(const Setup& setup, const Config& config, Count gpus) {
  std::unique_ptr<Workload> workload = workload_seam.make(config, config);
  if (workload->needs_rehearsal()) {
    std::istringstream numbers{
        in_child_process([&] { return rehearse(without_cc(setup, config, gpus)); })};
    workload->learn({std::istream_iterator<Count>{numbers}, {}});
  }
  return workload;
}

} // namespace

TenantWorkloads::TenantWorkloads(const Setup& setup) {
  for (const Tenancy& tenancy : tenancies_of(setup.config)) {
    const Config& config =
        configs_.emplace_back(setup.config.of(tenant_instance(static_cast<unsigned>(all_.size()))));
    all_.push_back(
        owned_.emplace_back(rehearsed_workload(setup, config, tenancy.gpus.size())).get());
  }
}

} // namespace laegis

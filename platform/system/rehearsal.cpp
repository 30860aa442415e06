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

Config without_cc(const Setup& setup) {
  std::vector<Setting> settings = setup.preset.settings; // for the models that only plain chooses
  for (const auto& [key, entry] : setup.config.entries()) {
    if (entry.source.layer > Layer::preset) {
      settings.push_back(entry.source);
    }
  }
  const Document plain = load_shipped(ShippedCategory::schemes, "plain");
  settings.insert(settings.end(), plain.settings.begin(), plain.settings.end());
  settings.push_back({"data", "timing", "the rehearsal"});
  for (Setting& setting : settings) {
    setting.layer = Layer::preset; // whose keys may belong to models that are not chosen
  }
  return Config{settings};
}

std::string rehearse(const Setup& setup) {
  // The modules of a user's sc_main, which may not be bound yet, stay behind in the old context.
  sc_core::sc_curr_simcontext = nullptr;
  silence_systemc_reports();
  Context context{without_cc(setup)};
  Rehearsal rehearsal{context.config};
  System system{context};
  if (const std::optional<Failure> failure = simulate(context, system, rehearsal).failure) {
    throw InputError(fmt::format("the workload's rehearsal without CC failed on this machine: {}",
                                 RunError{*failure}.what()));
  }
  return rehearsal.numbers();
}

} // namespace

std::unique_ptr<Workload> rehearsed_workload(const Setup& setup, const Config& config) {
  std::unique_ptr<Workload> workload = workload_seam.make(config, config);
  if (workload->needs_rehearsal()) {
    std::istringstream numbers{in_child_process([&] { return rehearse(setup); })};
    workload->learn({std::istream_iterator<Count>{numbers}, {}});
  }
  return workload;
}

} // namespace laegis

#include "models/sim/context.h"

#include "models/base/crypto/hash.h"

namespace laegis {
namespace {

const Choice data{every_model,
                  "data",
                  {"real", "timing"},
                  "Whether payload is moved, enciphered and verified, or only timed."};
const Param<Count> seed{every_model,
                        "seed",
                        "1",
                        {"0", "9223372036854775807"},
                        "Seeds the keys, the generated inputs and the random policies."};

Key secret_of(const Config& config, std::string_view label) {
  const Count value = config[seed];
  return derive<Key>(bytes_of(value), label);
}

} // namespace

struct Context::Local {
  struct Report {
    std::vector<Figure> figures;
    std::optional<ProgramReport> program;
  };

  Local() = default;
  Local(Local& outer, const Instance& instance)
      : path(outer.path + instance.name() + '/'), stats(outer.stats, instance),
        report(instance.reports_apart ? std::make_shared<Report>() : outer.report) {
    probes.pass_on_to(outer.probes, instance);
  }

  std::string path;
  Stats stats;
  Probes probes;
  std::shared_ptr<Report> report = std::make_shared<Report>();
};

struct Context::Shared {
  explicit Shared(Stats& stats) : region(stats, breakdown) {}

  Breakdown breakdown;
  MeasuredRegion region;
  KernelTable kernels;
  Warnings warnings;
  std::map<unsigned, std::string_view> vector_names;
  std::vector<Path> inputs;
  Count progress = 0;
  std::exception_ptr error;
  std::vector<std::function<void(std::vector<std::string>&)>> wait_reporters;
};

Context::Context(Config resolved)
    : Context(std::move(resolved), std::make_shared<Local>(), nullptr) {}

Context::Context(Context& outer, const Instance& instance) : Context(outer, instance, {}) {}

Context::Context(Context& outer, const Instance& instance,
                 const std::map<std::string, std::string>& values)
    : Context(outer.config.of(instance).with(values),
              instance.index == 0 ? outer.local_ : std::make_shared<Local>(*outer.local_, instance),
              outer.shared_) {}

Context::Context(Config resolved, std::shared_ptr<Local> local, std::shared_ptr<Shared> shared)
    : local_(std::move(local)),
      shared_(shared ? std::move(shared) : std::make_shared<Shared>(local_->stats)),
      config(std::move(resolved)), stats(local_->stats), probes(local_->probes),
      breakdown(shared_->breakdown), region(shared_->region), kernels(shared_->kernels),
      figures(local_->report->figures), program(local_->report->program),
      warnings(shared_->warnings), vector_names(shared_->vector_names), inputs(shared_->inputs),
      progress(shared_->progress), error(shared_->error), wait_reporters(shared_->wait_reporters) {}

Context::~Context() = default;

bool Context::real_data() const { return config[data] == "real"; }

RandomStream Context::random(std::string_view name) const {
  return RandomStream{derive<std::uint64_t>(secret("random"), name)};
}

Key Context::secret(std::string_view name) const {
  return secret_of(config, local_->path + std::string{name});
}

Key Context::common_secret(std::string_view name) const { return secret_of(config, name); }

RandomStream Context::common_random(std::string_view name) const {
  return RandomStream{derive<std::uint64_t>(common_secret("random"), name)};
}

Key Context::memory_key(std::uint16_t key_id) const {
  return secret_of(config, "tme-mk " + std::to_string(key_id));
}

} // namespace laegis

#include "firmware/uvm/service/helpers.h"

namespace laegis::uvm {
namespace {

const Param<Count> helper_count{
    driver_model, "driver.preencrypt.helpers", "1", {"1", "64"}, "Helper threads."};
const Param<bool> in_true_idle{driver_model, "driver.preencrypt.true_idle", true,
                               "Whether helpers seal while the service thread sleeps."};
const Param<bool> in_false_idle{driver_model, "driver.preencrypt.false_idle", true,
                                "Whether helpers seal while it fetches and prepares a batch."};
const Param<bool> in_service{driver_model, "driver.preencrypt.during_service", true,
                             "Whether helpers seal while it evicts, transfers and replays."};
const Param<Count> run_pages{
    driver_model,
    "driver.preencrypt.run_pages",
    "16",
    {"1", "512"},
    "The most pages in one cipher call of a helper, unless one unit has more."};
const Param<Count> lookahead_entries{driver_model,
                                     "driver.preencrypt.lookahead",
                                     "128",
                                     {"0", "65536"},
                                     "The most left-over fault entries read after a batch."};
const Param<Time> head_start{driver_model,
                             "driver.preencrypt.head_start",
                             "0ns",
                             {"0ns", "5s"},
                             "How long helpers seal before the first launch, outside the measured "
                             "region. The result reports it as driver.head_start_ns."};

} // namespace

Helpers::Helpers(Machine machine, ServicePhases& phases, Stager* stager)
    : machine_(machine), stager_(stager),
      policy_(preencrypt_seam.make(machine.context.config, machine.context)),
      idle_time_(idle_time_seam.make(
          machine.context.config,
          {machine,
           phases,
           *policy_,
           policy_->enabled() ? stager : nullptr,
           {machine.context.config[in_true_idle], machine.context.config[in_false_idle],
            machine.context.config[in_service]}})),
      run_pages_(machine.context.config[run_pages]),
      lookahead_(policy_->enabled() ? machine.context.config[lookahead_entries] : 0),
      busy_(machine.context.stats.timer("driver.helper.busy_ns")) {
  report_tally();
  if (!policy_->enabled()) {
    return;
  }
  const Config& config = machine.context.config;
  if (stager == nullptr) {
    config.refuse("driver.preencrypt.model",
                  "needs a transfer that can seal pages out of order, such as iv-bank; "
                  "driver.transfer.model is " +
                      config.entry("driver.transfer.model").value.text);
  }
  head_start_ = config[head_start];
  phases.on_change([this] { wake_if_useful(); });
  stager->backlog().on_add([this] { wake_if_useful(); });
  for (Count index = 0; index < config[helper_count]; ++index) {
    const std::string name = "helper" + std::to_string(index);
    machine.hal.spawn(name, [this, name] { run(name); });
  }
}

void Helpers::report_tally() {
  Stats& stats = machine_.context.stats;
  const auto report = [&](const std::string& name, Count Stager::Tally::* field) {
    stats.gauge(name, [this, field] { return stager_ != nullptr ? stager_->tally().*field : 0; });
  };
  report("driver.preencrypted", &Stager::Tally::begun);
  report("driver.preencrypted_used", &Stager::Tally::used);
  report("driver.preencrypted_wasted", &Stager::Tally::unused);
  stats.gauge("driver.head_start_ns", [this] { return whole_ns(head_start_); });
}

void Helpers::launched(std::span<const VirtAddr> arguments) {
  machine_.hal.synchronize();
  policy_->launched(arguments);
  set_running(true);
}

void Helpers::kernels_ended() {
  set_running(false);
  if (stager_ != nullptr) {
    stager_->backlog().finish_all();
  }
}

void Helpers::servicing(const std::vector<Forecast>& batch) {
  machine_.hal.synchronize();
  policy_->servicing(batch);
  idle_time_->before_service(batch);
  wake_if_useful();
}

void Helpers::expect(std::vector<Forecast> forecasts) {
  machine_.hal.synchronize();
  policy_->expect(std::move(forecasts));
  wake_if_useful();
}

void Helpers::set_running(bool running) {
  machine_.hal.synchronize();
  running_ = running && policy_->enabled();
  wake_if_useful();
}

void Helpers::take_head_start() {
  if (head_start_ > Time{}) {
    set_running(true);
    machine_.hal.sleep(head_start_);
  }
}

void Helpers::run(const std::string& name) {
  Hal& hal = machine_.hal;
  for (;;) {
    std::optional<Forecast> job;
    hal.wait_until(work_, WaitMode::sleep, "pages to seal",
                   [&] { return has_backlog() || (job = next_job()).has_value(); });
    const Time start = hal.now();
    if (job) {
      stager_->stage(job->block, run_to_seal(*job, *stager_, run_pages_));
    } else {
      stager_->backlog().work();
    }
    busy_ += hal.now() - start;
    machine_.context.probes.span({name, job ? "pre-encrypt" : "decrypt", start, hal.now()});
  }
}

std::optional<Forecast> Helpers::next_job() {
  return running_ && idle_time_->lets_helpers_seal() ? next_to_seal(*policy_, *stager_)
                                                     : std::nullopt;
}

void Helpers::wake_if_useful() {
  if (has_backlog() || next_job()) {
    machine_.hal.wake(work_);
  }
}

} // namespace laegis::uvm

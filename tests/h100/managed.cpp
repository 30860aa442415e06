#include "tests/h100/comparison.h"

#include <numeric>
#include <set>

namespace laegis::h100 {
namespace {

/// The preset is fitted to these, and predicts the others.
const std::set<std::string> fit_set{"3dconv", "atax", "fdtd-2d", "nw", "pathfinder"};
const std::set<std::string> slow_to_simulate{"fdtd-2d", "gemm"};

class Ratios {
public:
  void add(double ratio) { logs_.push_back(std::log(ratio)); }
  /// How far apart the two are, whichever is the larger.
  void add_distance(double one, double other) { add(std::max(one / other, other / one)); }

  /// Prints too.
  bool meet(std::string_view title, std::optional<double> mean_limit = {},
            std::optional<double> worst_limit = {}) const {
    const double mean =
        std::exp(std::reduce(logs_.begin(), logs_.end()) / static_cast<double>(logs_.size()));
    const double worst = std::exp(std::ranges::max(logs_));
    const bool met = mean <= mean_limit.value_or(mean) && worst <= worst_limit.value_or(worst);
    fmt::print("  {}: {:.2f} times on average, {:.2f} at worst", title, mean, worst);
    if (mean_limit) {
      fmt::print("; target of {}{}: {}", *mean_limit,
                 worst_limit ? fmt::format(" and {}", *worst_limit) : "", met ? "met" : "MISSED");
    }
    fmt::print("\n");
    return met;
  }

private:
  std::vector<double> logs_;
};

/// The summed kernel time of each application of `managed-kernels`, in ms.
std::map<std::string, double> kernel_times(const Options& options, Sets sets) {
  sets.insert(sets.end(), options.sets.begin(), options.sets.end());
  const Study study{load_shipped_study("managed-kernels"), sets};
  std::vector<Setup> setups;
  for (std::size_t run = 0; run < study.size(); ++run) {
    Setup setup = study.setup(run);
    if (!options.quick ||
        !slow_to_simulate.contains(setup.config.entry("workload.model").value.text)) {
      setups.push_back(std::move(setup));
    }
  }
  std::map<std::string, double> times;
  for (const Json& result : simulate(setups)) {
    times[result.at("config").at("workload.model")] = ms(result.at("four_parts").at("ket_ns"));
  }
  return times;
}

} // namespace

bool gemm(const Options& options) {
  struct Published {
    double batches;
    double encryption_percent;
  };
  // By prefetch threshold, from Section III of the LÆGIS paper.
  const std::map<Count, Published> paper{{1, {149, 44}}, {91, {1310, 16}}};
  Errors errors{"managed GEMM of 5120 x 5120"};
  for (const Json& result : simulate_study("gemm-batches", options)) {
    const Count threshold = result.at("config").at("driver.prefetcher.threshold");
    const Json& counters = result.at("counters");
    const double handling = ms(counters.at("driver.active_ns")) +
                            ms(counters.at("driver.false_idle_ns")) -
                            ms(counters.at("driver.flush_wait_ns"));
    errors.add(fmt::format("threshold {}: batches", threshold), counters.at("driver.batches"),
               paper.at(threshold).batches);
    errors.add(fmt::format("threshold {}: encryption, % of handling", threshold),
               100 * ms(counters.at("cpu.cipher.busy_ns")) / handling,
               paper.at(threshold).encryption_percent);
  }
  errors.print();
  return true;
}

bool managed(const Options& options) {
  const Measurements measured = where(options.table("app_kernel_time"), {{"uvm", "on"}});
  const auto off = kernel_times(options, {"scheme=plain"});
  const auto on = kernel_times(options, {"scheme=baseline"});
  const auto batched = kernel_times(options, {"scheme=laegis-batched"});
  const auto wide = kernel_times(options, {"scheme=plain", "driver.prefetcher.threshold=1"});

  std::vector<cli::Row> rows{{"kernel time (ms)", "CC off", "measured", "CC on", "measured",
                              "laegis-batched", "CC off, its prefetch"}};
  std::map<std::string, Ratios> ratios;
  for (const auto& [app, ours] : off) {
    const auto theirs = [&, name = app](const char* cc) {
      return median(where(measured, {{"app", name}, {"cc", cc}}), "kernel_time_us") / 1e3;
    };
    cli::Row& row = rows.emplace_back(cli::Row{app});
    for (const double value :
         {ours, theirs("off"), on.at(app), theirs("on"), batched.at(app), wide.at(app)}) {
      row.push_back(fmt::format("{:.1f}", value));
    }
    const std::string kind = fit_set.contains(app) ? "fitted" : "predicted";
    ratios[kind + ", CC off"].add_distance(ours, theirs("off"));
    ratios[kind + ", CC on"].add_distance(on.at(app), theirs("on"));
    ratios["laegis-batched over CC off"].add(batched.at(app) / ours);
    ratios["the same at its prefetch"].add(batched.at(app) / wide.at(app));
  }
  fmt::print("{}\n", cli::table(rows, "lrrrrrr"));
  const auto meet = [&](const char* title, auto... limits) {
    return ratios.at(title).meet(title, limits...);
  };
  const std::array met{meet("fitted, CC off", 1.35, 2.5),
                       meet("fitted, CC on", 2.0, 3.5),
                       meet("predicted, CC off"),
                       meet("predicted, CC on", 3.0),
                       meet("laegis-batched over CC off", 1.3),
                       meet("the same at its prefetch")};
  fmt::print("\n");
  return std::ranges::count(met, false) == 0;
}

} // namespace laegis::h100

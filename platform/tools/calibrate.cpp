// Fits the isca26 preset to rows of the paper, by least squares on the logarithms of the speedups:
// four costs, or with --profiled the idle time. Other arguments are KEY=VALUE, for all runs.

#include "platform/study/parallel.h"
#include "platform/study/study.h"

#include <fmt/format.h>

#include <cmath>
#include <iostream>

namespace laegis {
namespace {

/// One fitted time, which its keys share equally.
struct Unknown {
  std::vector<std::string> keys;
  double start_ns;
};

struct Fit {
  std::string study;
  std::vector<std::string> cases; // those that it may see; all, if empty
  std::vector<Unknown> unknowns;
};

const Fit costs{"calibration",
                {},
                {{{"driver.wakeup_delay", "driver.batch_preparation"}, 170'000},
                 {{"driver.page_preparation"}, 650},
                 {{"cpu.cipher.setup"}, 2'000},
                 {{"cpu.cipher.dispatch"}, 230'000}}};
const Fit idle_time{
    "isca26-profiled",
    {"Baseline", "IR", "pIR", "IN", "pIN"},
    {{{"driver.idle_time.per_batch"}, 250'000}, {{"driver.idle_time.per_page"}, 1'200}}};

using Values = std::vector<double>; // of each unknown
using Times = std::vector<double>;  // of each run

/// To three digits, since the rows have no more, and to whole picoseconds.
std::string text_of(const Unknown& unknown, double ns) {
  const double each = std::round(1000 * ns / static_cast<double>(unknown.keys.size()));
  return parse_value(Kind::time, fmt::format("{:.3g}ps", each)).text;
}

Setup with(Setup setup, const std::vector<Unknown>& unknowns, const Values& values) {
  std::vector<Setting> settings;
  for (const auto& [key, entry] : setup.config.entries()) {
    Setting& setting = settings.emplace_back(entry.source);
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      if (std::ranges::count(unknowns[i].keys, key) > 0) {
        setting.text = text_of(unknowns[i], values[i]);
      }
    }
  }
  setup.config = Config{settings};
  return setup;
}

/// A run's time is nearly linear in each cost. So the slopes are measured once, the fit is made on
/// those lines, and the lines are then moved to pass through a simulation of that fit.
class Calibration {
public:
  Calibration(const Study& study, const Fit& fit)
      : study_(study), fit_(fit), anchor_(fit.unknowns.size()), slopes_(fit.unknowns.size()) {
    const std::vector<Unknown>& unknowns = fit.unknowns;
    std::ranges::transform(unknowns, anchor_.begin(), &Unknown::start_ns);
    anchor_at(anchor_);
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      Values halved = anchor_;
      halved[i] /= 2;
      slopes_[i] = simulate(halved, unknowns[i].keys.front());
      for (std::size_t run = 0; run < times_.size(); ++run) {
        slopes_[i][run] = (times_[run] - slopes_[i][run]) / halved[i];
      }
    }
  }

  void refine() {
    Values best = anchor_;
    for (double step = 1.5; step > 1.0001;) {
      const Values before = best;
      for (std::size_t i = 0; i < best.size(); ++i) {
        for (const double factor : {step, 1 / step}) {
          Values trial = best;
          trial[i] *= factor;
          best = error(trial) < error(best) - 1e-12 ? trial : best;
        }
      }
      step = best == before ? std::sqrt(step) : step;
    }
    anchor_at(best);
  }

  void print() const {
    const std::vector<Unknown>& unknowns = fit_.unknowns;
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      for (const std::string& key : unknowns[i].keys) {
        fmt::print("{} = \"{}\"\n", key, text_of(unknowns[i], anchor_[i]));
      }
    }
    for (const auto& [row, ours] : geomeans(times_)) {
      fmt::print("{:<14} {:.3f} against {:.2f} ({:+.1f}%)\n", row->name, ours,
                 *row->reference_geomean, 100 * (ours / *row->reference_geomean - 1));
    }
  }

private:
  void anchor_at(const Values& values) {
    times_ = simulate(values, "seed");
    anchor_ = values;
  }

  bool is_seen(std::size_t run) const {
    const Plan& plan = study_.plan();
    return fit_.cases.empty() ||
           std::ranges::count(fit_.cases,
                              plan.outline.cases[*plan.outline.runs[run].case_index].name) > 0;
  }

  /// Runs without the key `changed` keep their time.
  Times simulate(const Values& values, const std::string& changed) const {
    std::vector<Setup> setups;
    std::vector<std::size_t> runs;
    for (std::size_t run = 0; run < study_.size(); ++run) {
      if (Setup setup = study_.setup(run);
          is_seen(run) && setup.config.entries().contains(changed)) {
        setups.push_back(with(std::move(setup), fit_.unknowns, values));
        runs.push_back(run);
      }
    }
    std::cerr << "simulating " << runs.size() << " runs\n";
    Times times = times_;
    times.resize(study_.size());
    const std::vector<Json> results = run_all(setups);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (!ended_as_expected(results[i])) {
        throw std::runtime_error(results[i].at("message").get<std::string>());
      }
      times[runs[i]] = results[i].at("time_ns");
    }
    return times;
  }

  double error(const Values& values) const {
    Times times = times_;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (std::size_t run = 0; run < times.size(); ++run) {
        times[run] += slopes_[i][run] * (values[i] - anchor_[i]);
      }
    }
    double sum = 0;
    for (const auto& [row, ours] : geomeans(times)) {
      sum += std::pow(std::log(ours / *row->reference_geomean), 2);
    }
    return sum;
  }

  /// Of the rows that have a reference.
  std::map<const Findings::Case*, double> geomeans(const Times& times) const {
    const Plan& plan = study_.plan();
    const double runs_per_row =
        static_cast<double>(times.size()) / static_cast<double>(plan.outline.cases.size());
    std::map<const Findings::Case*, double> products;
    for (std::size_t run = 0; run < times.size(); ++run) {
      const Plan::Link& link = plan.links[run];
      if (const Findings::Case& row = plan.outline.cases[*plan.outline.runs[run].case_index];
          row.reference_geomean && is_seen(run)) {
        products.try_emplace(&row, 1).first->second *=
            std::pow(times[*link.baseline] / times[run], 1 / runs_per_row);
      }
    }
    return products;
  }

  const Study& study_;
  const Fit& fit_;
  Values anchor_;
  Times times_;
  std::vector<Times> slopes_;
};

} // namespace
} // namespace laegis

extern "C" int sc_main(int argc, char* argv[]) {
  using namespace laegis;
  try {
    std::vector<std::string> sets{argv + 1, argv + argc};
    const Fit& fit = std::erase(sets, "--profiled") > 0 ? idle_time : costs;
    const Study study{load_shipped_study(fit.study), sets};
    Calibration calibration{study, fit};
    calibration.refine();
    calibration.refine();
    calibration.print();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "calibrate: " << error.what() << '\n';
    return 2;
  }
}

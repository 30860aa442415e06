#pragma once

#include "platform/study/parallel.h"
#include "platform/study/study.h"
#include "tests/h100/errors.h"
#include "tests/h100/measurements.h"

namespace laegis::h100 {

using Sets = std::vector<std::string>;

struct Options {
  std::filesystem::path data = LAEGIS_SOURCE "/../shared/data/h100";
  bool quick = false; // leaves out what is slow to simulate
  Sets sets;          // for every run

  Measurements table(const std::string& name) const {
    return read_measurements(data / (name + ".csv"));
  }

  Setup setup(const std::string& workload, const std::string& cc, const Sets& keys) const {
    Sets all{"preset=h100", "data=timing", cc == "on" ? "scheme=baseline" : "scheme=plain",
             "workload.model=" + workload};
    for (const std::string& key : keys) {
      all.push_back("workload." + key);
    }
    all.insert(all.end(), sets.begin(), sets.end());
    return Scenario{"", all}.resolve();
  }
};

inline std::vector<Json> simulate(const std::vector<Setup>& setups) {
  std::vector<Json> results = run_all(setups);
  for (const Json& result : results) {
    if (!ended_as_expected(result)) {
      throw std::runtime_error(result.at("message").get<std::string>());
    }
  }
  return results;
}

inline std::vector<Json> simulate_study(std::string_view name, const Options& options) {
  const Study study{load_shipped_study(name), options.sets};
  std::vector<Setup> setups;
  setups.reserve(study.size());
  for (std::size_t run = 0; run < study.size(); ++run) {
    setups.push_back(study.setup(run));
  }
  return simulate(setups);
}

inline double us(const Json& ns) { return ns.get<double>() / 1e3; }
inline double ms(const Json& ns) { return ns.get<double>() / 1e6; }

/// The comparisons of managed memory. Each returns whether its targets are met, if it has any.
bool gemm(const Options& options);
bool managed(const Options& options);

} // namespace laegis::h100

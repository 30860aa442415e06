#include "platform/study/parallel.h"

#include <nlohmann/json.hpp>

namespace laegis {

std::vector<Json> run_all(const std::vector<Setup>& setups, unsigned at_once) {
  std::vector<Json> results(setups.size());
  in_child_processes(
      setups.size(), at_once,
      [&](std::size_t i) { return to_text(run_in_this_process(setups[i])); },
      [&](std::size_t i, const ChildResult& answer) { results[i] = json_from(answer.value()); });
  return results;
}

} // namespace laegis

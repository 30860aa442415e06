#pragma once

#include "tests/platform/runs.h"

namespace laegis::test {

inline const std::array<std::string, 3> peer_models{"staged", "nvlink", "nvlink-encrypted"};

inline Sets on_gpus(Count count, const std::string& peer_model) {
  return {"gpu.count=" + std::to_string(count), "peer.model=" + peer_model};
}

/// Runs, and requires a status and a phrase in the message.
inline Json run_until(const std::string& status, const Sets& sets, const std::string& phrase = "",
                      const std::string& scenario = "") {
  Json result = run(sets, scenario);
  const std::string message = result.at("message");
  CAPTURE(sets, message, phrase);
  REQUIRE(result.at("status") == status);
  CHECK(contains(message, phrase));
  return result;
}

/// A counter's sum over all GPUs and tenants. `name` lacks the "gpu." of a GPU's own.
inline Count total_of(const Json& result, const std::string& name) {
  Count total = 0;
  for (const auto& [key, value] : result.at("counters").items()) {
    total += key == name || key.ends_with("." + name) ? value.get<Count>() : 0;
  }
  return total;
}

/// A scenario with one injection.
inline std::string attack_in(const Folder& folder, const std::string& kind,
                             const std::string& target, Count nth) {
  return folder.write("attack.toml", "[[inject]]\nkind = '" + kind + "'\ntarget = '" + target +
                                         "'\nnth = " + std::to_string(nth) + "\n");
}

} // namespace laegis::test

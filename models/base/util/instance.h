#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace laegis {

/// One of several like parts of a machine, such as the second GPU.
struct Instance {
  std::string kind; // "gpu"
  unsigned index = 0;
  /// The tables of parameters that are its own, besides the one named `kind`: a GPU's "hbm".
  std::vector<std::string> tables{};
  bool reports_apart = false; // it has a workload, whose figures are its own

  std::string name() const { return kind + std::to_string(index); }

  /// What the rest of the run calls one of its counters or tracks. For gpu1, "gpu.pushes" becomes
  /// "gpu1.pushes" and "hbm.bytes" becomes "gpu1.hbm.bytes". The first instance changes no name.
  std::string qualify(std::string_view plain) const;
};

} // namespace laegis

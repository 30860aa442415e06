#pragma once

#include "models/base/config/config.h"

namespace laegis {

/// Stands beside a parameter or a seam that is added after a release, and gives the value with
/// which the model behaves as it did before. A result that lacks the key is repeated with that
/// value, whatever the default, the preset and the scheme have come to say.
class FormerValue {
public:
  FormerValue(Model owner, std::string_view key, std::string_view text);
};

/// The former value of each key that a result's `settings` lack, for the models that they choose.
std::vector<Setting> former_values_for(const std::vector<Setting>& settings);

} // namespace laegis

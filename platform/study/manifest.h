#pragma once

#include "models/base/util/errors.h"
#include "platform/study/plan.h"

namespace laegis {

/// A plan as JSON. With the results that it names, it is all that a report needs.
std::string manifest_of(const Plan& plan);

/// A manifest that is not damaged, but of a format that this release does not know.
struct LaterManifest : InputError {
  using InputError::InputError;
};

/// `source` names the text in error messages.
Plan parse_manifest(std::string_view text, const std::string& source);

} // namespace laegis

#pragma once

#include "platform/cli/common/arguments.h"

namespace laegis::cli {

enum ExitStatus : unsigned char { as_expected = 0, not_as_expected = 1, bad_input = 2 };

ExitStatus run(const Arguments& arguments);
ExitStatus compare(const Arguments& arguments);
ExitStatus sweep(const Arguments& arguments);
ExitStatus report(const Arguments& arguments);
ExitStatus conform(const Arguments& arguments);
ExitStatus task(const Arguments& arguments);
ExitStatus list(const Arguments& arguments);
ExitStatus describe(const Arguments& arguments);
ExitStatus sensitivity(const Arguments& arguments);
ExitStatus diff(const Arguments& arguments);
ExitStatus predict(const Arguments& arguments);
ExitStatus cc(const Arguments& arguments);
ExitStatus init(const Arguments& arguments);
ExitStatus completion(const Arguments& arguments);
ExitStatus complete(const Arguments& arguments);

/// The whole program. `words` does not include its name.
ExitStatus dispatch(const std::vector<std::string>& words);

} // namespace laegis::cli

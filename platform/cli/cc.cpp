#include "models/base/util/errors.h"
#include "platform/cli/commands.h"
#include "platform/cuda/compiler/compiler.h"

namespace laegis::cli {

ExitStatus cc(const Arguments& arguments) {
  const auto all_of = [&](const std::string& name) {
    const auto found = arguments.lists.find(name);
    return found != arguments.lists.end() ? found->second : std::vector<std::string>{};
  };
  if (arguments.subject.empty() || !arguments.options.contains("output")) {
    throw InputError("expected: laegis cc SOURCE... -o PROGRAM");
  }
  cuda::compile(
      {arguments.subjects, all_of("include"), all_of("define"), arguments.options.at("output")});
  return as_expected;
}

} // namespace laegis::cli

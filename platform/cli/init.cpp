#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/commands.h"
#include "platform/io/output_file.h"
#include "platform/starter/starter.h"

#include <fmt/format.h>

#include <iostream>
#include <list>

namespace laegis::cli {

ExitStatus init(const Arguments& arguments) {
  namespace fs = std::filesystem;
  if (arguments.second.empty()) {
    throw InputError("expected: laegis init KIND DIR, where KIND is one of: " +
                     join(starter::kinds()));
  }
  const starter::Project project = starter::project_for(arguments.subject);
  const fs::path folder = arguments.second;
  std::error_code error;
  std::vector<std::string> names;
  for (const starter::File& file : project.files) {
    if (fs::exists(fs::symlink_status(folder / file.name, error))) {
      throw InputError((folder / file.name).string() +
                       ": it is there already; choose another folder");
    }
    names.push_back(file.name);
  }
  if (fs::create_directories(folder, error); error) {
    throw InputError(
        fmt::format("{}: cannot make the folder: {}", folder.string(), error.message()));
  }
  std::list<OutputFile> files;
  for (const starter::File& file : project.files) {
    files.emplace_back(folder / file.name).stream() << file.text;
  }
  std::ranges::for_each(files, &OutputFile::commit);
  std::cout << fmt::format("Wrote {} in {}. There, try:\n\n  {}\n", join(names), folder.string(),
                           join(project.commands, "\n  "));
  return as_expected;
}

} // namespace laegis::cli

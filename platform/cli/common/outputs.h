#pragma once

#include "platform/cli/common/arguments.h"
#include "platform/io/json.h"
#include "platform/io/output_file.h"

namespace laegis::cli {

/// The files that a command line asks for. All are opened at once, before anything runs.
class Outputs {
public:
  Outputs(const Arguments& arguments, std::initializer_list<std::string> options);

  /// Null if the option was not given.
  std::ostream* operator[](const std::string& option);
  /// Standard output, unless a file has taken it.
  std::ostream& summary_stream() const;
  /// Refuses, and writes nothing, if one has turned out to be an input of a run.
  void commit();
  /// For a command whose `--json` takes the place of its text.
  void show(const Json& json, const std::string& text);

private:
  void check_not_an_input(const std::string& option) const;

  const Arguments& arguments_;
  std::map<std::string, OutputFile> files_;
  bool standard_output_taken_ = false;
};

} // namespace laegis::cli

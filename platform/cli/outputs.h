#pragma once

#include "platform/cli/commands.h"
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
  void commit();

private:
  std::map<std::string, OutputFile> files_;
  bool standard_output_taken_ = false;
};

} // namespace laegis::cli

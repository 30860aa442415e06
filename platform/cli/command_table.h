#pragma once

#include "platform/cli/commands.h"

namespace laegis::cli {

struct Option {
  std::string name;
  const char* value; // null for a flag
  const char* help;
  const char* letter = "";
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string subject;
  std::string help; // empty for a command that only the program itself gives
  ExitStatus (*action)(const Arguments&);
  bool takes_settings;
  std::vector<Option> options{};
  int subjects = 1; // -1 for any number
};

const std::vector<Command>& commands();

} // namespace laegis::cli

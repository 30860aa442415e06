#include "platform/cli/common/outputs.h"

#include "models/base/util/errors.h"
#include "platform/io/input_guard.h"

#include <fmt/format.h>

#include <iostream>

namespace laegis::cli {
namespace {

std::filesystem::path identity_of(const std::string& name) {
  std::error_code ignored;
  return names_standard_output(name)
             ? "-"
             : std::filesystem::weakly_canonical(std::filesystem::absolute(name, ignored), ignored);
}

} // namespace

Outputs::Outputs(const Arguments& arguments, std::initializer_list<std::string> options)
    : arguments_(arguments) {
  std::map<std::filesystem::path, std::string> users;
  for (const std::string& option : options) {
    const auto given = arguments.options.find(option);
    if (given == arguments.options.end()) {
      continue;
    }
    const std::string& name = given->second;
    check_not_an_input(option);
    const auto [user, is_first] = users.emplace(identity_of(name), "--" + option);
    if (!is_first && name != "/dev/null") {
      throw InputError(fmt::format("--{} {}: {} is the same file", option, name, user->second));
    }
    files_.try_emplace(option, name);
    standard_output_taken_ = standard_output_taken_ || names_standard_output(name);
  }
}

void Outputs::check_not_an_input(const std::string& option) const {
  const std::string& name = arguments_.options.at(option);
  if (!names_standard_output(name) && is_guarded_input(name)) {
    throw InputError(fmt::format("--{} {}: the input is the same file", option, name));
  }
}

std::ostream* Outputs::operator[](const std::string& option) {
  const auto found = files_.find(option);
  return found == files_.end() ? nullptr : &found->second.stream();
}

std::ostream& Outputs::summary_stream() const {
  return standard_output_taken_ ? std::cerr : std::cout;
}

void Outputs::show(const Json& json, const std::string& text) {
  if (std::ostream* file = (*this)["json"]) {
    *file << to_text(json);
    commit();
  } else {
    std::cout << text;
  }
}

void Outputs::commit() {
  for (const auto& [option, file] : files_) {
    check_not_an_input(option);
  }
  for (auto& [option, file] : files_) {
    file.commit();
  }
}

} // namespace laegis::cli

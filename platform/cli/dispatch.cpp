#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/command_table.h"
#include "platform/io/output_file.h"
#include "platform/scenario/plugins.h"
#include "platform/system/result.h"

#include <boost/program_options.hpp>
#include <fmt/format.h>

#include <iostream>

namespace laegis::cli {
namespace {

namespace po = boost::program_options;

std::string usage() {
  std::string text = "A virtual platform for GPU confidential computing.\n\n";
  for (const Command& command : commands()) {
    if (!command.help.empty()) {
      text +=
          fmt::format("  laegis {} {}\n      {}\n", command.name, command.subject, command.help);
    }
  }
  return text + "\nSCENARIO and STUDY are TOML files or shipped names. `laegis COMMAND --help` "
                "lists options.\nTo start: laegis compare demo\n";
}

po::options_description options_of(const Command& command) {
  po::options_description options{"Options"};
  if (command.takes_settings) {
    options.add_options()("set", po::value<std::vector<std::string>>()->value_name("KEY=VALUE"),
                          "set a parameter; may be repeated");
  }
  options.add_options()("plugin", po::value<std::vector<std::string>>()->value_name("LIB"),
                        "load a library of models; may be repeated");
  for (const Option& option : command.options) {
    const std::string names = option.name + (*option.letter == 0 ? "" : ",") + option.letter;
    if (option.value == nullptr) {
      options.add_options()(names.c_str(), option.help);
    } else if (option.repeats) {
      options.add_options()(names.c_str(),
                            po::value<std::vector<std::string>>()->value_name(option.value),
                            option.help);
    } else {
      options.add_options()(names.c_str(), po::value<std::string>()->value_name(option.value),
                            option.help);
    }
  }
  options.add_options()("help,h", "show this");
  return options;
}

ExitStatus execute(const Command& command, const std::vector<std::string>& words) {
  const po::options_description options = options_of(command);
  Arguments arguments;
  po::options_description all;
  all.add(options).add_options()("subject", po::value(&arguments.subjects));
  po::variables_map given;
  // Abbreviations would become promises that each new option could break.
  po::store(
      po::command_line_parser(words)
          .options(all)
          .positional(po::positional_options_description{}.add("subject", command.subjects))
          .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
          .run(),
      given);
  po::notify(given);
  arguments.subject = !arguments.subjects.empty() ? arguments.subjects[0] : "";
  arguments.second = arguments.subjects.size() > 1 ? arguments.subjects[1] : "";

  if (given.contains("help")) {
    const bool writes_files = std::ranges::any_of(command.options, [](const Option& option) {
      return option.value != nullptr && option.value == std::string_view{"FILE"};
    });
    std::cout << fmt::format("laegis {} {}\n{}\n\n", command.name, command.subject, command.help)
              << options << (writes_files ? "\nA FILE of - is standard output.\n" : "");
    return as_expected;
  }
  if (given.contains("set")) {
    arguments.sets = given["set"].as<std::vector<std::string>>();
  }
  for (const Option& option : command.options) {
    if (given.contains(option.name) && option.repeats) {
      arguments.lists[option.name] = given[option.name].as<std::vector<std::string>>();
    } else if (given.contains(option.name)) {
      arguments.options[option.name] =
          option.value == nullptr ? "" : given[option.name].as<std::string>();
    }
  }
  if (std::ranges::any_of(arguments.options, [](const auto& option) {
        return names_standard_output(option.second);
      })) {
    reserve_standard_output(); // a plug-in may print as it loads
  }
  if (given.contains("plugin")) {
    for (const std::string& path : given["plugin"].as<std::vector<std::string>>()) {
      load_plugin(path, "--plugin");
    }
  }
  return command.action(arguments);
}

ExitStatus choose(const std::vector<std::string>& words) {
  if (words.empty()) {
    std::cerr << usage();
    return bad_input;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    std::cout << usage();
    return as_expected;
  }
  if (words[0] == "--version") {
    std::cout << "laegis " << version() << '\n';
    return as_expected;
  }
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == words[0]) {
      return execute(command, {words.begin() + 1, words.end()});
    }
    if (!command.help.empty()) {
      names.push_back(command.name);
    }
  }
  throw InputError(unknown_choice("command", words[0], names));
}

} // namespace

ExitStatus dispatch(const std::vector<std::string>& words) {
  try {
    return choose(words);
  } catch (const po::error& error) {
    std::cerr << "laegis: " << error.what() << "; see laegis " << words[0] << " --help\n";
    return bad_input;
  } catch (const InputError& error) {
    std::cerr << "laegis: " << error.what() << '\n';
    return bad_input;
  } catch (const std::exception& error) {
    std::cerr << "laegis: the run could not finish: " << error.what() << '\n';
    return not_as_expected;
  }
}

} // namespace laegis::cli

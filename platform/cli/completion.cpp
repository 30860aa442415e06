#include "models/base/config/registry.h"
#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/cli/command_table.h"
#include "platform/cli/listing.h"
#include "platform/scenario/catalogue.h"
#include "platform/starter/starter.h"

#include <iostream>
#include <set>
#include <sstream>

namespace laegis::cli {
namespace {

// Each asks `laegis complete`, so that none goes out of date. The first line of its answer says
// whether files may be offered too.
constexpr auto bash_script = R"sh(_laegis() {
  local line=${COMP_LINE:0:COMP_POINT} answer
  mapfile -t answer < <("${1/#\~/$HOME}" complete -- "$line" 2>/dev/null)
  # Bash replaces only what follows the last = or :.
  local word=${line##*[[:space:]]}
  local kept=${word%"$2"}
  COMPREPLY=("${answer[@]:1}")
  COMPREPLY=("${COMPREPLY[@]#"$kept"}")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
  if [[ ${answer[0]-} == files ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
  fi
}
complete -F _laegis laegis
)sh";

constexpr auto zsh_script = R"sh(#compdef laegis
_laegis() {
  local -a answer=("${(@f)$(${~words[1]} complete -- "${words[1,CURRENT-1]} $IPREFIX$PREFIX" 2>/dev/null)}")
  local -a offered=("${(@)answer[2,-1]}")
  compadd -S '' -- ${(M)offered:#*=}
  compadd -- ${offered:#*=}
  if [[ $answer[1] == files ]]; then
    compset -P '*='
    _files
  fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _laegis "$@"; else compdef _laegis laegis; fi
)sh";

constexpr auto fish_script = R"sh(function __laegis_complete
    set -l words (commandline -opc)
    set -l answer ($words[1] complete -- (commandline -cp | string collect) 2>/dev/null)
    string join \n -- $answer[2..]
    test "$answer[1]" != files; or __fish_complete_path (commandline -ct)
end
complete -c laegis -f -a '(__laegis_complete)'
)sh";

const std::map<std::string, const char*> scripts{
    {"bash", bash_script}, {"fish", fish_script}, {"zsh", zsh_script}};

using Words = std::vector<std::string>;

struct Offer {
  Words words{};
  bool files = false;
};

Words decorated(const std::string& prefix, Words words, const char* suffix = "") {
  for (std::string& word : words) {
    word.insert(0, prefix).append(suffix);
  }
  return words;
}

Words all_keys() {
  Words keys{"preset", "scheme"};
  std::ranges::transform(Registry::instance().declarations(), std::back_inserter(keys),
                         &Declaration::key);
  return keys;
}

Offer values_for(const std::string& key) {
  if (key == "preset" || key == "scheme") {
    return {shipped_names(key == "preset" ? ShippedCategory::presets : ShippedCategory::schemes)};
  }
  Offer offer;
  for (const Declaration* each : Registry::instance().declarations()) {
    if (each->key == key) {
      const Words values = each->kind == Kind::flag ? Words{"true", "false"}
                                                    : Registry::instance().choices_of(*each);
      offer.words.insert(offer.words.end(), values.begin(), values.end());
      offer.files = each->kind == Kind::path;
    }
  }
  return offer;
}

Offer offer_for_option(const std::string& option, std::string_view value,
                       const std::string& typed) {
  if (option == "set") {
    const std::size_t equals = typed.find('=');
    if (equals == std::string::npos) {
      return {decorated("", all_keys(), "=")};
    }
    const Offer values = values_for(typed.substr(0, equals));
    return {decorated(typed.substr(0, equals + 1), values.words), values.files};
  }
  if (option == "schemes" || option == "workloads") {
    return {decorated(typed.substr(0, typed.rfind(',') + 1),
                      values_for(option == "schemes" ? "scheme" : "workload.model").words)};
  }
  return {{}, value == "FILE" || value == "DIR" || value == "LIB"};
}

Offer offer_for_subject(const Command& command) {
  if (command.name == "list") {
    return {list_names()};
  }
  if (command.name == "init") {
    return {starter::kinds()};
  }
  if (command.name == "completion") {
    return {{"bash", "fish", "zsh"}};
  }
  Offer offer{command.name == "describe" ? all_keys() : Words{}, true};
  if (command.takes_settings) {
    const Words shipped = shipped_names(command.name == "sweep" ? ShippedCategory::studies
                                                                : ShippedCategory::scenarios);
    offer.words.insert(offer.words.end(), shipped.begin(), shipped.end());
  }
  return offer;
}

/// `before` follows the command's name.
Offer offer_within(const Command& command, const Words& before, const std::string& typed) {
  std::vector<Option> options = command.options;
  options.insert(options.end(), {{"plugin", "LIB", ""}, {"help", nullptr, ""}});
  if (command.takes_settings) {
    options.push_back({"set", "KEY=VALUE", ""});
  }
  const Option* awaited = nullptr;
  int subjects = 0;
  for (const std::string& word : before) {
    const auto named = std::ranges::find_if(options, [&](const Option& option) {
      return option.value != nullptr &&
             (word == "--" + option.name || word == std::string{"-"} + option.letter) &&
             word != "-";
    });
    subjects += awaited == nullptr && !word.starts_with('-') ? 1 : 0;
    awaited = named != options.end() ? &*named : nullptr;
  }
  if (awaited != nullptr) {
    return offer_for_option(awaited->name, awaited->value, typed);
  }
  if (typed.starts_with('-') || subjects >= command.subjects) {
    Words names(options.size());
    std::ranges::transform(options, names.begin(), &Option::name);
    return {decorated("--", names)};
  }
  return subjects == 0 ? offer_for_subject(command) : Offer{{}, true};
}

} // namespace

ExitStatus completion(const Arguments& arguments) {
  const auto script = scripts.find(normalised(arguments.subject));
  if (script == scripts.end()) {
    throw InputError(unknown_choice("shell", arguments.subject, {"bash", "fish", "zsh"}));
  }
  std::cout << script->second;
  return as_expected;
}

ExitStatus complete(const Arguments& arguments) {
  std::istringstream line{arguments.subject};
  Words words{std::istream_iterator<std::string>{line}, {}};
  if (words.size() < 2 || arguments.subject.ends_with(' ')) {
    words.resize(std::max<std::size_t>(words.size() + 1, 2));
  }
  const std::string& typed = words.back();
  Offer offer;
  for (const Command& command : commands()) {
    if (words.size() == 2 && !command.help.empty()) {
      offer.words.push_back(command.name);
    } else if (words.size() > 2 && command.name == words[1]) {
      offer = offer_within(command, {words.begin() + 2, words.end() - 1}, typed);
    }
  }
  std::cout << (offer.files ? "files\n" : "words\n");
  for (const std::string& word : std::set(offer.words.begin(), offer.words.end())) {
    std::cout << (word.starts_with(typed) ? word + '\n' : "");
  }
  return as_expected;
}

} // namespace laegis::cli

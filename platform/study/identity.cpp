#include "platform/study/identity.h"

#include "models/base/crypto/hash.h"
#include "platform/scenario/input_file.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace laegis {
namespace {

constexpr std::size_t hash_digits = 16;
constexpr std::string_view extension = ".json";

// The version does not see changes that are not committed, so this reads the code itself.
std::string hash_of_program() {
  Dl_info library{};
  dladdr(&hash_digits, &library);
  std::string hashes;
  for (const char* path : {"/proc/self/exe", library.dli_fname}) {
    const std::optional<std::string> hash = hash_of_file(path);
    if (!hash) {
      throw std::runtime_error(fmt::format("cannot read the program's own file {}", path));
    }
    hashes += *hash;
  }
  return hashes;
}

/// Letters and digits stay, as do a dot after a digit and all that is not ASCII. Anything else
/// between them is one dash.
std::string sanitised(std::string_view label) {
  constexpr std::size_t longest = 100;
  std::string name;
  for (const char letter : label) {
    const auto byte = static_cast<unsigned char>(letter);
    if (name.size() >= longest && (byte & 0xc0) != 0x80) { // and not within a UTF-8 character
      break;
    }
    const bool in_number =
        letter == '.' && !name.empty() && name.back() >= '0' && name.back() <= '9';
    if (byte >= 0x80 || std::isalnum(byte) != 0 || in_number) {
      name += letter;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  name.resize(name.find_last_not_of('-') + 1);
  return name.empty() ? "run" : name;
}

} // namespace

std::string run_request_json(const Setup& setup) {
  Json config{{"preset", setup.preset.name}, {"scheme", setup.scheme.name}};
  for (const auto& [key, entry] : setup.config.all_entries()) {
    config[key] = entry.value.text;
  }
  Json injections = Json::array();
  for (const Injection& each : setup.injections) {
    injections.push_back(
        {{"kind", name_of(each.kind)}, {"target", name_of(each.target)}, {"nth", each.nth}});
  }
  return to_text(Json{{"format", result_format},
                      {"config", std::move(config)},
                      {"inputs", inputs_json()},
                      {"injections", std::move(injections)}});
}

std::string result_file_name(std::string_view label, const Setup& setup) {
  static const std::string program = hash_of_program();
  const std::string identity = program + run_request_json(setup);
  Sha256 hash;
  hash.update(std::as_bytes(std::span{identity}));
  return fmt::format("{}_{}{}", sanitised(label), hash.hex_digest().substr(0, hash_digits),
                     extension);
}

std::optional<std::string> label_in(const std::string& file_name) {
  const std::string label = file_name.substr(0, file_name.find('_'));
  const std::size_t hash_end = label.size() + 1 + hash_digits;
  const bool matches =
      label == sanitised(label) &&
      file_name.find_first_not_of("0123456789abcdef", label.size() + 1) == hash_end &&
      file_name.substr(hash_end) == extension;
  return matches ? std::optional{label} : std::nullopt;
}

bool inputs_are_current(const Json& result) {
  const Json& inputs = result.at("inputs");
  return std::all_of(inputs.begin(), inputs.end(), [](const Json& input) {
    return hash_of_input(input.value("path", "")) == input.value("sha256", "");
  });
}

} // namespace laegis

#include "platform/scenario/input_file.h"

#include "models/base/errors.h"
#include "models/base/value.h"

#include <cstring>
#include <fstream>

namespace laegis {

std::string read_input(const std::filesystem::path& path, Bytes limit) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(path.string() + ": " + cause);
  };
  std::ifstream file{path, std::ios::binary};
  std::string text(limit.value + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw refuse(std::string{"cannot read: "} + std::strerror(errno));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > limit.value) {
    throw refuse("the file is larger than the limit of " + to_text(limit));
  }
  if (text.empty()) {
    throw refuse("the file is empty");
  }
  return text;
}

} // namespace laegis

#include "platform/scenario/input_file.h"

#include "models/base/config/value.h"
#include "models/base/crypto/hash.h"
#include "models/base/util/errors.h"
#include "platform/io/input_guard.h"

#include <cstring>
#include <fstream>
#include <set>

namespace laegis {

std::string read_input(const std::filesystem::path& path, Bytes limit) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(path.string() + ": " + cause);
  };
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (std::array<char, 16384> buffer{}; file && text.size() <= limit.value;) {
    file.read(buffer.data(), std::ssize(buffer));
    text.append(buffer.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.is_open() || file.bad()) {
    throw refuse(std::string{"cannot read: "} + std::strerror(errno));
  }
  if (text.size() > limit.value) {
    throw refuse("the file is larger than the limit of " + to_text(limit));
  }
  if (text.empty()) {
    throw refuse("the file is empty");
  }
  return text;
}

std::string read_guarded(const std::filesystem::path& path, Bytes limit) {
  const std::filesystem::path source = path == "-" ? "/dev/stdin" : path;
  guard_input(source);
  return read_input(source, limit);
}

std::optional<std::string> hash_of_file(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  Sha256 hash;
  for (std::array<char, 65536> buffer{}; file;) {
    file.read(buffer.data(), std::ssize(buffer));
    hash.update(std::as_bytes(std::span{buffer}.first(static_cast<std::size_t>(file.gcount()))));
  }
  return file.eof() ? std::optional{hash.hex_digest()} : std::nullopt;
}

std::optional<std::string> hash_of_input(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr std::size_t most_entries = 100'000;
  std::error_code error;
  if (fs::status(path, error).type() == fs::file_type::not_found) {
    return "";
  }
  if (!fs::is_directory(path, error)) {
    return hash_of_file(path);
  }
  std::set<fs::path> entries;
  for (fs::recursive_directory_iterator next{path, error}; !error && next != end(next);
       next.increment(error)) {
    entries.insert(next->path());
    if (entries.size() > most_entries) {
      throw InputError(path.string() + ": a folder that a parameter names has at most " +
                       std::to_string(most_entries) + " entries");
    }
  }
  if (error) {
    return std::nullopt;
  }
  Sha256 hash;
  for (const fs::path& entry : entries) {
    const std::string line =
        entry.lexically_relative(path).string() + '\0' +
        (fs::is_regular_file(entry, error) ? hash_of_file(entry).value_or("") : "") + '\0';
    hash.update(std::as_bytes(std::span{line}));
  }
  return hash.hex_digest();
}

bool names_a_file(const std::filesystem::path& source, const std::filesystem::path& folder) {
  std::error_code ignored;
  return source == "-" || source.has_parent_path() || source.has_extension() ||
         std::filesystem::is_regular_file(folder / source, ignored);
}

} // namespace laegis

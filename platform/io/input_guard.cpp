#include "platform/io/input_guard.h"

#include <sys/stat.h>

#include <optional>
#include <set>

namespace laegis {
namespace {

using Inode = std::pair<dev_t, ino_t>;

std::set<Inode> guarded;

/// Nothing for a device or a pipe, since writing to one loses nothing.
std::optional<Inode> inode_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
    return std::nullopt;
  }
  return Inode{status.st_dev, status.st_ino};
}

} // namespace

void guard_input(const std::filesystem::path& path) {
  if (const std::optional<Inode> inode = inode_of(path)) {
    guarded.insert(*inode);
  }
}

bool is_guarded_input(const std::filesystem::path& path) {
  std::error_code ignored;
  for (auto each = std::filesystem::canonical(path, ignored); each.has_relative_path();
       each = each.parent_path()) {
    const std::optional<Inode> inode = inode_of(each);
    if (!inode || guarded.contains(*inode)) {
      return inode.has_value();
    }
  }
  return false;
}

} // namespace laegis

#include "platform/io/output_file.h"

#include "models/base/util/errors.h"

#include <ext/stdio_filebuf.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <random>
#include <set>

namespace laegis {
namespace {

namespace fs = std::filesystem;

// A signal handler can use nothing richer than this.
std::array<std::atomic<const char*>, 16> unfinished;
std::atomic<pid_t> owner;

void remove_unfinished_and_die(int signal) {
  for (const std::atomic<const char*>& slot : unfinished) {
    if (const char* path = slot.load(); path != nullptr && getpid() == owner) {
      unlink(path);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_slot(const char* old_path, const char* new_path) {
  owner = getpid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, remove_unfinished_and_die) == SIG_IGN) {
      std::signal(signal, SIG_IGN); // as under nohup
    }
  }
  const auto slot = std::ranges::find_if(unfinished, [&](auto& each) { return each == old_path; });
  if (slot != unfinished.end()) {
    *slot = new_path;
  }
}

constexpr std::string_view temporary_prefix = ".laegis-";

/// Removes what killed processes left. A writer on another node is known by its lock.
void remove_abandoned(const fs::path& folder) {
  static std::set<fs::path> tidied;
  if (!tidied.insert(folder).second) {
    return;
  }
  std::error_code error;
  for (fs::directory_iterator next{folder, error}; !error && next != end(next);
       next.increment(error)) {
    const std::string name = next->path().filename();
    if (!name.starts_with(temporary_prefix) || !name.ends_with(".tmp")) {
      continue;
    }
    const auto writer =
        static_cast<pid_t>(std::strtol(&name[temporary_prefix.size()], nullptr, 10));
    if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) {
      const int file = open(next->path().c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
      if (flock(file, LOCK_EX | LOCK_NB) == 0) {
        unlink(next->path().c_str());
      }
      close(file);
    }
  }
}

std::ostream* standard_output = &std::cout;

} // namespace

bool names_standard_output(const fs::path& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

void reserve_standard_output() {
  static __gnu_cxx::stdio_filebuf<char> buffer{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3),
                                               std::ios::out};
  static std::ostream reserved{&buffer};
  standard_output = &reserved;
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  if (names_standard_output(path_)) {
    return;
  }
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (fs::is_directory(status) || !path_.has_filename()) {
    fail(path_.empty() ? "the name is empty" : "it is a folder");
  }
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.open(path_, std::ios::binary);
  } else {
    if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) {
      fail(std::strerror(errno));
    }
    target_ = fs::weakly_canonical(fs::absolute(path_), error);
    if (error) {
      fail(error.message());
    }
    remove_abandoned(target_.parent_path());
    // The nodes of a cluster share folders, and their process ids can be equal.
    temporary_ = target_.parent_path() / (std::string{temporary_prefix} + std::to_string(getpid()) +
                                          "-" + std::to_string(std::random_device{}()) + ".tmp");
    replace_slot(nullptr, temporary_.c_str());
    file_.open(temporary_, std::ios::binary);
    if (file_) {
      lock_ = open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
      flock(lock_, LOCK_EX | LOCK_NB);
    }
    if (file_ && fs::exists(status)) {
      fs::permissions(temporary_, status.permissions(), error);
    }
  }
  if (!file_) {
    const std::string cause = std::strerror(errno);
    replace_slot(temporary_.c_str(), nullptr);
    fail(cause);
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) {
    std::error_code ignored;
    fs::remove(temporary_, ignored);
    close(lock_);
    replace_slot(temporary_.c_str(), nullptr);
  }
}

std::ostream& OutputFile::stream() {
  return names_standard_output(path_) ? *standard_output : file_;
}

void OutputFile::commit() {
  if (!stream().flush()) {
    fail(std::strerror(errno));
  }
  std::error_code error;
  if (!temporary_.empty()) {
    file_.close();
    fs::rename(temporary_, target_, error);
  }
  if (error) {
    fail(error.message());
  }
}

void OutputFile::fail(const std::string& cause) const {
  throw InputError(path_.string() + ": cannot write: " + cause);
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file{path};
  file.stream() << text;
  file.commit();
}

} // namespace laegis

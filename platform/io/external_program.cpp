#include "platform/io/external_program.h"

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>

namespace laegis {
namespace {

/// Starts a program that reads nothing and writes to `output`. Returns an error number, or 0.
int spawn_program(pid_t& child, std::vector<std::string> words, std::string_view withheld,
                  int output) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  std::vector<char*> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (withheld.empty() || !std::string_view{*each}.starts_with(withheld)) {
      variables.push_back(*each);
    }
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  const int error = posix_spawnp(&child, argv[0], &streams, nullptr, argv.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  return error;
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0;
       (size = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()))) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
  return text;
}

} // namespace

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders{path == nullptr ? "" : path};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path{folder} / program).c_str(), X_OK) == 0) {
      return true;
    }
  }
  return false;
}

ProgramExit run_program(const std::string& program, const std::vector<std::string>& arguments,
                        std::string_view withheld) {
  std::vector words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());

  std::array ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + program);
  }
  pid_t child = 0;
  const int error = spawn_program(child, std::move(words), withheld, ends[1]);
  close(ends[1]);
  const std::string output = read_to_end(ends[0]);
  close(ends[0]);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  }

  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          boost::trim_copy(output)};
}

} // namespace laegis

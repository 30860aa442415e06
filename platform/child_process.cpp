#include "platform/child_process.h"

#include "models/base/errors.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace laegis {
namespace {

// The child's exit status says what its text is.
enum ExitStatus : std::uint8_t { answered = 0, bad_input = 2, failed = 3 };

[[noreturn]] void be_the_child(const std::function<std::string()>& job, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string text;
  ExitStatus status = answered;
  try {
    text = job();
  } catch (const std::exception& error) {
    text = error.what();
    status = dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
  }
  std::FILE* stream = fdopen(pipe, "w");
  const bool sent = stream != nullptr &&
                    std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                    std::fclose(stream) == 0;
  _exit(sent ? status : failed); // the parent's destructors are not ours to run
}

} // namespace

std::string in_child_process(const std::function<std::string()>& job) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  }
  if (child == 0) {
    be_the_child(job, ends[1]);
  }
  close(ends[1]);
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
  close(ends[0]);

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) {
    throw std::runtime_error(std::string{"a run was ended by a signal: "} +
                             strsignal(WTERMSIG(status)));
  }
  switch (WEXITSTATUS(status)) {
  case answered: return text;
  case bad_input: throw InputError(text);
  default: throw std::runtime_error(text);
  }
}

} // namespace laegis

#include "platform/cuda/host/process.h"

#include "models/base/config/value.h"
#include "models/base/util/errors.h"
#include "platform/cuda/abi/protocol.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

namespace laegis::cuda {
namespace {

constexpr const char* cannot_start = "cannot start the program";

/// Out of the way of the numbers that the child is given.
int high_copy_of(int descriptor) {
  return or_throw(fcntl(descriptor, F_DUPFD_CLOEXEC, view_descriptor + 1), cannot_start);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

} // namespace

Process::Process(std::vector<std::string> words, int view, Time patience, Printer print)
    : patience_(patience), print_(std::move(print)) {
  std::array<int, 2> ends{};
  or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), cannot_start);
  calls_ = Descriptor{ends[0]};
  const Descriptor their_calls{ends[1]};
  or_throw(pipe2(ends.data(), O_CLOEXEC), cannot_start);
  output_ = Descriptor{ends[0]};
  const Descriptor their_output{ends[1]};
  or_throw(fcntl(output_.get(), F_SETFL, O_NONBLOCK), cannot_start);
  const Descriptor calls_copy{high_copy_of(their_calls.get())};
  const Descriptor view_copy{high_copy_of(view)};

  std::vector<std::string> variables{std::string{simulator_variable} + '=' +
                                     std::to_string(getpid())};
  for (char** each = environ; *each != nullptr; ++each) {
    variables.emplace_back(*each);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, their_output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, their_output.get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, calls_copy.get(), call_descriptor);
  posix_spawn_file_actions_adddup2(&files, view_copy.get(), view_descriptor);
  const int error = posix_spawn(&child_, words[0].c_str(), &files, nullptr,
                                pointers_to(words).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw InputError(words[0] + ": it cannot be started: " + std::strerror(error));
  }
}

Process::~Process() {
  if (child_ != 0) {
    kill(child_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child_, nullptr, 0));
  }
}

void Process::pass_on_output() {
  static std::array<char, 1 << 16> buffer; // as much as a pipe holds
  const ssize_t size = TEMP_FAILURE_RETRY(read(output_.get(), buffer.data(), buffer.size()));
  if (size > 0) {
    print_({buffer.data(), static_cast<std::size_t>(size)});
  } else if (size == 0) {
    output_ = {};
  }
}

void Process::await(int descriptor) {
  using Clock = std::chrono::steady_clock;
  constexpr int look_again_ms = 20;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience_);
  for (;;) {
    std::array<pollfd, 2> watched{{{descriptor, POLLIN, 0}, {output_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), descriptor < 0 ? 1 : look_again_ms);
    if (watched[1].revents != 0) {
      pass_on_output();
    }
    // One of its own children may keep its files open.
    siginfo_t ended{};
    if (watched[0].revents != 0 ||
        waitid(P_PID, static_cast<id_t>(child_), &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        ended.si_pid != 0) {
      return;
    }
    if (Clock::now() > deadline) {
      kill(child_, SIGKILL);
      throw RunError({Status::stalled, "workload",
                      "the program's host code has run for " + to_text(patience_) +
                          " of real time without a CUDA call. The GPU moves on only in calls, so a "
                          "loop that polls memory needs one; otherwise raise workload.patience"});
    }
  }
}

bool Process::receive(ByteSpan into) {
  while (!into.empty()) {
    await(calls_.get());
    const ssize_t size = recv(calls_.get(), into.data(), into.size(), MSG_DONTWAIT);
    if (size <= 0) {
      return false;
    }
    into = into.subspan(static_cast<std::size_t>(size));
  }
  return true;
}

void Process::send(ByteView head, ByteView body) {
  for (ByteView rest : {head, body}) {
    while (!rest.empty()) {
      const ssize_t size =
          TEMP_FAILURE_RETRY(::send(calls_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
      if (size < 0) {
        return; // it has ended, as `receive` will say
      }
      rest = rest.subspan(static_cast<std::size_t>(size));
    }
  }
}

Process::Ending Process::wait() {
  await(-1);
  pass_on_output();
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child_, &status, 0));
  child_ = 0;
  return {WEXITSTATUS(status), WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

} // namespace laegis::cuda

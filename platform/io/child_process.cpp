#include "platform/io/child_process.h"

#include "models/base/util/errors.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <system_error>
#include <utility>
#include <vector>

namespace laegis {
namespace {

using Job = std::function<std::string(std::size_t)>;

// The child's exit status says what its text is.
[[noreturn]] void run_as_child(const Job& job, std::size_t index, pid_t parent, int pipe) {
  using enum ChildResult::Kind;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  ChildResult answer{failed, ""};
  try {
    if (getppid() == parent) { // or it died before the line above
      answer = {returned, job(index)};
    }
  } catch (const InputError& error) {
    answer = {bad_input, error.what()};
  } catch (const std::exception& error) {
    answer = {failed, error.what()};
  } catch (...) {
    answer = {failed, "a run threw something that is not an exception"};
  }
  std::fflush(stdout); // what a plug-in has printed
  std::FILE* stream = fdopen(pipe, "w");
  const std::string& text = answer.text;
  const bool sent = stream != nullptr &&
                    std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                    std::fclose(stream) == 0;
  _exit(static_cast<int>(sent ? answer.kind : failed)); // the parent's destructors are not ours
}

class Child {
public:
  Child(const Job& job, std::size_t index) : index_(index) {
    std::array ends{-1, -1};
    const pid_t parent = getpid();
    std::fflush(stdout); // or the child would print it again
    pid_ = pipe(ends.data()) == 0 ? fork() : -1;
    const int cause = errno;
    if (pid_ == 0) {
      run_as_child(job, index, parent, ends[1]);
    }
    close(ends[1]);
    pipe_ = ends[0];
    if (pid_ < 0) {
      close(pipe_);
      throw std::system_error(cause, std::generic_category(), "cannot start a process");
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    close(pipe_);
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
  }

  std::size_t index() const { return index_; }
  pollfd readable() const { return {pipe_, POLLIN, 0}; }

  /// False once the child has nothing more to say.
  bool read_some() {
    std::array<char, 16384> buffer{};
    const ssize_t size = read(pipe_, buffer.data(), buffer.size());
    if (size < 0) {
      return errno == EINTR;
    }
    text_.append(buffer.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  ChildResult reap() {
    using enum ChildResult::Kind;
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    if (WIFSIGNALED(status)) {
      return {failed, std::string{"a run was ended by a signal: "} + strsignal(WTERMSIG(status))};
    }
    const auto kind = static_cast<ChildResult::Kind>(WEXITSTATUS(status));
    if (kind != returned && kind != bad_input && kind != failed) {
      return {failed, "a run exited with status " + std::to_string(WEXITSTATUS(status))};
    }
    return {kind, std::move(text_)};
  }

private:
  std::size_t index_;
  pid_t pid_;
  int pipe_;
  std::string text_;
};

std::list<Child>::iterator next_to_end(std::list<Child>& children) {
  std::vector<pollfd> pipes(children.size());
  std::ranges::transform(children, pipes.begin(), &Child::readable);
  while (true) {
    if (poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
    }
    auto child = children.begin();
    for (pollfd& pipe : pipes) {
      if (std::exchange(pipe.revents, 0) != 0 && !child->read_some()) {
        return child;
      }
      ++child;
    }
  }
}

} // namespace

const std::string& ChildResult::value() const {
  switch (kind) {
  case Kind::returned: return text;
  case Kind::bad_input: throw InputError(text);
  default: throw std::runtime_error(text);
  }
}

void in_child_processes(std::size_t count, unsigned at_once, const Job& job,
                        const std::function<void(std::size_t, const ChildResult&)>& ended) {
  const Job sharing_cores = [&](std::size_t index) {
    BackgroundJob::share_cores_among(
        static_cast<unsigned>(std::clamp<std::size_t>(at_once, 1, count)));
    return job(index);
  };
  std::list<Child> children;
  for (std::size_t next = 0; next < count || !children.empty();) {
    try {
      for (; next < count && children.size() < std::max(at_once, 1U); ++next) {
        children.emplace_back(sharing_cores, next);
      }
    } catch (const std::system_error&) {
      if (children.empty()) { // or else there will be room when one has ended
        throw;
      }
    }
    const auto child = next_to_end(children);
    ended(child->index(), child->reap());
    children.erase(child);
  }
}

std::string in_child_process(const std::function<std::string()>& job) {
  std::string text;
  in_child_processes(
      1, 1, [&](std::size_t) { return job(); },
      [&](std::size_t, const ChildResult& answer) { text = answer.value(); });
  return text;
}

} // namespace laegis

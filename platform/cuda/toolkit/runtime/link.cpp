#include "platform/cuda/toolkit/runtime/link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

namespace laegis::cuda {
namespace {

std::mutex calling;
bool holds_pages = false;
std::atomic<std::uint64_t> replied_ns;
std::atomic<std::uint64_t> passed_ns;

void* view() { return reinterpret_cast<void*>(window::global); }

[[noreturn]] void die_of(int signal) {
  std::fflush(stdout);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);
}

template <class Byte, class Move>
void move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(move(call_descriptor, bytes.data(), bytes.size(), 0));
    if (size <= 0) {
      die_of(size < 0 && errno == EFAULT ? SIGSEGV : SIGKILL);
    }
    bytes = bytes.subspan(static_cast<std::size_t>(size));
  }
}

/// The caller holds the lock.
Reply exchange(Call what, Operands operands, std::span<const std::byte> sent = {},
               std::span<std::byte> received = {}) {
  if (what != Call::touch && std::exchange(holds_pages, false)) {
    mprotect(view(), window::global_size, PROT_NONE);
  }
  const Request request{what, static_cast<std::uint32_t>(current_device()), operands, sent.size(),
                        passed_ns.exchange(0)};
  move_all(std::as_bytes(std::span{&request, 1}), send);
  move_all(sent, send);
  Reply reply;
  move_all(std::as_writable_bytes(std::span{&reply, 1}), recv);
  if (reply.following > received.size()) {
    die_of(SIGABRT);
  }
  move_all(received.first(reply.following), recv);
  replied_ns = reply.now_ns;
  return reply;
}

/// Where this is not known, a write takes a second fault.
bool is_known_write([[maybe_unused]] const void* context) {
#ifdef __x86_64__
  return (static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & 2) != 0;
#else
  return false;
#endif
}

void on_fault(int signal, siginfo_t* fault, void* context) {
  const std::uint64_t address = word_of(fault->si_addr);
  if (signal != SIGSEGV || !is_global(address)) {
    die_of(signal);
  }
  const int saved = errno;
  const std::scoped_lock lock{calling};
  const Reply reply = exchange(Call::touch, {address, is_known_write(context) ? 1U : 0U});
  if (reply.error != 0) {
    die_of(signal);
  }
  holds_pages = true;
  const auto page = static_cast<std::uint64_t>(getpagesize());
  if (mprotect(reinterpret_cast<void*>(address - address % page), page,
               PROT_READ | (reply.values[0] != 0 ? PROT_WRITE : 0)) != 0) {
    exchange(Call::pass_time, {}); // the pages were too scattered for Linux: give them all up
  }
  errno = saved;
}

/// Before the program's own constructors, which may call CUDA.
[[gnu::constructor(101)]] void connect() {
  const char* simulator = std::getenv(simulator_variable);
  if (simulator == nullptr) {
    std::fprintf(stderr,
                 "This program runs in the simulator:\n"
                 "  laegis run --set workload.model=cuda --set workload.program=%s\n",
                 program_invocation_name);
    _exit(2);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != std::atoi(simulator) ||
      mmap(view(), window::global_size, PROT_NONE, MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
           view_descriptor, 0) != view()) {
    std::perror("The CUDA runtime cannot reserve its 16 TiB of addresses");
    _exit(2);
  }
  madvise(view(), window::global_size, MADV_DONTDUMP);
  unsetenv(simulator_variable);
  close(view_descriptor);
  fcntl(call_descriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IOLBF, 0); // so that little is lost if it is killed

  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

} // namespace

Answer call(Call what, Operands operands, std::span<const std::byte> sent,
            std::span<std::byte> received) {
  std::fflush(stdout); // kernels print too
  const std::scoped_lock lock{calling};
  const Reply reply = exchange(what, operands, sent, received);
  const auto error = static_cast<cudaError_t>(reply.error);
  if (error != cudaSuccess && error != cudaErrorNotReady) {
    last_error() = error;
  }
  return {error, reply.values, reply.following};
}

void warn(std::string_view text) { call(Call::warn, {}, std::as_bytes(std::span{text})); }

Properties properties() {
  Properties answer{};
  call(Call::properties, {}, {}, std::as_writable_bytes(std::span{&answer, 1}));
  return answer;
}

int& current_device() {
  thread_local int device = 0;
  return device;
}

cudaError_t check_device(int device) {
  static const std::uint64_t count = properties().gpus;
  return device >= 0 && static_cast<std::uint64_t>(device) < count
             ? cudaSuccess
             : refuse(cudaErrorInvalidDevice, "it names device " + std::to_string(device) +
                                                  ", and of gpu.count it has " +
                                                  std::to_string(count));
}

cudaError_t refuse(cudaError_t error, std::string_view cause) {
  warn("a call of the program's failed, and did nothing: " + std::string{cause});
  return last_error() = error;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

std::uint64_t pass_ns(std::uint64_t duration) { return replied_ns + (passed_ns += duration); }

} // namespace laegis::cuda

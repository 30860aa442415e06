#include "platform/audit/driver/checked_hal.h"

#include "platform/audit/driver/driver_error.h"

namespace laegis {

Time CheckedHal::now() const {
  const auto call = idle_call("now");
  return cores_.now();
}

void CheckedHal::work(Time duration) {
  const auto call = idle_call("work");
  cores_.work(duration);
}

void CheckedHal::sleep(Time duration) {
  const auto call = idle_call("sleep");
  cores_.sleep(duration);
}

void CheckedHal::synchronize() {
  const auto call = idle_call("synchronize");
  cores_.synchronize();
}

void CheckedHal::spawn(std::string name, std::function<void()> body) {
  const auto call = working_call();
  cores_.spawn(std::move(name), [this, run = std::move(body)] {
    const SpinAlarm::Scope firmware{alarm_, true};
    run();
  });
}

void CheckedHal::wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                            const std::function<bool()>& ready) {
  const auto call = idle_call("wait_until");
  cores_.wait_until(queue, wait_mode, what, ready);
}

void CheckedHal::wake(const WaitQueue& queue) {
  const auto call = idle_call("wake");
  cores_.wake(queue);
}

Count CheckedHal::interrupts(unsigned vector) {
  const auto call = idle_call("interrupts");
  const Count arrived = cores_.interrupts(vector);
  polls_.read_interrupts(vector, arrived);
  return arrived;
}

void CheckedHal::wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                                    std::string_view what) {
  const auto call = idle_call("wait_for_interrupt");
  cores_.wait_for_interrupt(vector, seen, wait_mode, what);
}

std::uint64_t CheckedHal::read(const Register& reg) {
  const auto call = idle_call("read");
  const std::uint64_t value = cores_.read(reg);
  polls_.read(reg, value);
  return value;
}

void CheckedHal::write(const Register& reg, std::uint64_t value) {
  const auto call = idle_call("write");
  cores_.write(reg, value);
}

HostAddr CheckedHal::allocate(Bytes size, Sharing sharing) {
  const auto call = working_call();
  AllocationLedger::Origin caller = origin();
  const HostAddr first = cores_.allocate(size, sharing);
  ledger_.allocated(first, size, std::move(caller));
  return first;
}

void CheckedHal::release(HostAddr address, Bytes size) {
  const auto call = working_call();
  if (ledger_.release(address, size, origin())) {
    cores_.release(address, size);
  }
}

void CheckedHal::read(HostAddr address, ByteSpan into) {
  const auto call = idle_call("read");
  ledger_.check_use("read", address, size_of(into));
  polls_.read(address);
  cores_.read(address, into);
}

void CheckedHal::write(HostAddr address, ByteView from) {
  const auto call = idle_call("write");
  ledger_.check_use("write", address, size_of(from));
  cores_.write(address, from);
}

void CheckedHal::copy(HostAddr to, HostAddr from, Bytes size) {
  const auto call = working_call();
  ledger_.check_use("copy", from, size);
  ledger_.check_use("copy", to, size);
  cores_.copy(to, from, size);
}

void CheckedHal::zero_pages(HostAddr first, Count pages) {
  const auto call = working_call();
  ledger_.check_use("zero_pages", first, page_size * pages);
  cores_.zero_pages(first, pages);
}

bool CheckedHal::encipher_as(HostAddr first, Count pages, VirtAddr address) {
  const auto call = working_call();
  ledger_.check_use("encipher_as", first, page_size * pages);
  return cores_.encipher_as(first, pages, address);
}

void CheckedHal::discard(HostAddr first, Count pages) {
  ledger_.check_use("discard", first, page_size * pages);
  cores_.discard(first, pages);
}

void CheckedHal::map_user(VirtAddr block, const UserMapping& mapping) {
  const auto call = working_call();
  const PageRun run = mapping.readable.first_run();
  ledger_.map_user(block, mapping.frames,
                   run.count > 0 ? std::optional{mapping.frames.page(run.first)} : std::nullopt);
  for (TranslationChecker& gpu : translations_) {
    gpu.on_user_mapping(block, mapping.readable, cores_.now());
  }
  cores_.map_user(block, mapping);
}

template <class Outcome>
Outcome CheckedHal::check_user_access(const char* call, VirtAddr address, Outcome outcome) {
  if (outcome && ledger_.has_dangling_mappings()) {
    ledger_.check_user_access(call, address);
  }
  return outcome;
}

bool CheckedHal::load(VirtAddr address, ByteSpan into) {
  const auto call = working_call();
  return check_user_access("load", address, cores_.load(address, into));
}

bool CheckedHal::store(VirtAddr address, ByteView from, Content content) {
  const auto call = working_call();
  return check_user_access("store", address, cores_.store(address, from, content));
}

std::optional<Time> CheckedHal::start_load(VirtAddr address, ByteSpan into, Time at) {
  const auto call = working_call();
  return check_user_access("start_load", address, cores_.start_load(address, into, at));
}

std::optional<Time> CheckedHal::start_store(VirtAddr address, ByteView from, Content content,
                                            Time at) {
  const auto call = working_call();
  return check_user_access("start_store", address, cores_.start_store(address, from, content, at));
}

void CheckedHal::seal(const PageMessages& messages) {
  const auto call = working_call();
  check_pages("seal", messages);
  cores_.seal(messages);
}

void CheckedHal::open(const PageMessages& messages) {
  const auto call = working_call();
  check_pages("open", messages);
  cores_.open(messages);
}

void CheckedHal::seal(ControlMessage& message) {
  const auto call = idle_call("seal");
  cores_.seal(message);
}

void CheckedHal::open(ControlMessage& message) {
  const auto call = idle_call("open");
  cores_.open(message);
}

AllocationLedger::Origin CheckedHal::origin() {
  return {std::exchange(site_, {}), running_thread(), cores_.now()};
}

void CheckedHal::check_pages(const char* call, const PageMessages& messages) {
  for (const PageMessage& message : messages.pages) {
    // The cipher refuses an impossible size, and says so better.
    const Bytes size = message.size <= block_size ? message.size : 0_B;
    ledger_.check_use(call, message.plaintext, size);
    ledger_.check_use(call, message.ciphertext, size);
  }
}

} // namespace laegis

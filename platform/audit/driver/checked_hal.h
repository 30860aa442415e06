#pragma once

#include "models/abi/hal.h"
#include "platform/audit/driver/allocation_ledger.h"
#include "platform/audit/driver/poll_watch.h"
#include "platform/audit/driver/spin_alarm.h"
#include "platform/audit/driver/translation_checker.h"

#include <deque>

namespace laegis {

/// Stands between firmware and the cores, and shows each call to the checks. It takes no time.
class CheckedHal final : public Hal {
public:
  CheckedHal(Hal& cores, AllocationLedger& ledger, std::deque<TranslationChecker>& translations,
             PollWatch& polls, SpinAlarm& alarm)
      : cores_(cores), ledger_(ledger), translations_(translations), polls_(polls), alarm_(alarm) {}

  Time now() const override;
  void work(Time duration) override;
  void sleep(Time duration) override;
  Time waive(Time duration) override { return cores_.waive(duration); }
  void synchronize() override;
  void spawn(std::string name, std::function<void()> body) override;
  void wait_until(const WaitQueue& queue, WaitMode wait_mode, std::string_view what,
                  const std::function<bool()>& ready) override;
  void wake(const WaitQueue& queue) override;
  Count interrupts(unsigned vector) override;
  void wait_for_interrupt(unsigned vector, Count seen, WaitMode wait_mode,
                          std::string_view what) override;
  std::uint64_t read(const Register& reg) override;
  void write(const Register& reg, std::uint64_t value) override;
  HostAddr allocate(Bytes size, Sharing sharing) override;
  void release(HostAddr address, Bytes size) override;
  void read(HostAddr address, ByteSpan into) override;
  void write(HostAddr address, ByteView from) override;
  void copy(HostAddr to, HostAddr from, Bytes size) override;
  void zero_pages(HostAddr first, Count pages) override;
  bool encipher_as(HostAddr first, Count pages, VirtAddr address) override;
  void discard(HostAddr first, Count pages) override;
  void discard_on_gpu(GpuAddr first, Count pages) override { cores_.discard_on_gpu(first, pages); }
  void map_user(VirtAddr block, const UserMapping& mapping) override;
  bool load(VirtAddr address, ByteSpan into) override;
  bool store(VirtAddr address, ByteView from, Content content) override;
  std::optional<Time> start_load(VirtAddr address, ByteSpan into, Time at) override;
  std::optional<Time> start_store(VirtAddr address, ByteView from, Content content,
                                  Time at) override;
  const Key& session_secret() const override { return cores_.session_secret(); }
  void seal(const PageMessages& messages) override;
  void open(const PageMessages& messages) override;
  void seal(ControlMessage& message) override;
  void open(ControlMessage& message) override;

private:
  void called_from(CallSite site) override { site_ = site; }

  /// A call that a polling loop might make, and one that gets work done.
  [[nodiscard]] SpinAlarm::Scope idle_call(const char* name) const {
    polls_.count(name);
    return {alarm_, false};
  }
  [[nodiscard]] SpinAlarm::Scope working_call() const {
    polls_.note_progress();
    return {alarm_, false};
  }

  AllocationLedger::Origin origin();
  void check_pages(const char* call, const PageMessages& messages);
  template <class Outcome>
  Outcome check_user_access(const char* call, VirtAddr address, Outcome outcome);

  Hal& cores_;
  AllocationLedger& ledger_;
  std::deque<TranslationChecker>& translations_; // of each of the tenant's GPUs
  PollWatch& polls_;
  SpinAlarm& alarm_;
  CallSite site_;
};

} // namespace laegis

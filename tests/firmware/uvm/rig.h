#pragma once

#include "firmware/runtime/runtime.h"
#include "models/base/util/errors.h"
#include "tests/firmware/fake/fake_hal.h"

#include <set>

namespace laegis::test {

using Settings = std::vector<Setting>;
using Page = std::array<std::uint64_t, page_size.value / sizeof(std::uint64_t)>;
using Pages = Array<Page>;
using Counts = std::vector<Count>;

/// These put their own settings before `more`.
Settings with_iv_bank(Settings more = {});
Settings with_helpers(Settings more = {});

/// The firmware on a fake machine. The test plays both the application and the kernels.
/// Prefetching is off unless the settings turn it on, so a test moves only the pages that it names.
/// A nonce that is used twice under one key ends the run.
class Rig {
public:
  explicit Rig(Settings settings = {}, Hardware hardware = {});
  ~Rig() { threads.stop(); }

  Pages allocate(Count pages) { return runtime.allocate<Page>(pages); }
  Pages allocate_written(Count pages);
  void free(const Pages& pages);

  /// Each write gives a page contents that no other has had.
  void host_write(const Pages& pages);
  void gpu_write(const Pages& pages);
  /// Reads the pages, faulting as need be. True if each holds what was last written, or zeros.
  [[nodiscard]] bool host_sees(const Pages& pages);
  [[nodiscard]] bool gpu_sees(const Pages& pages);

  void launch() { runtime.launch({"test", 1, 1, {}}); }
  void prefetch(const Pages& pages) { runtime.prefetch_async(pages, Processor::gpu); }
  /// Raises a fault on each page, and does not wait.
  void raise(const Pages& pages, AccessType access = AccessType::read);
  /// The same, and then settles. A dropped fault is not raised again.
  void fault(const Pages& pages, AccessType access = AccessType::read);

  /// Gives the other threads far longer than any test's work takes.
  void settle() { threads.sleep(50ms); }
  void run_until(const std::function<bool()>& condition);

  /// A counter over the whole run, or the present value of a gauge or a timer.
  Count stat(const std::string& name);
  /// The indices of the pages that the GPU has mapped.
  Counts on_gpu(const Pages& pages);
  std::vector<Seal> seals_of(const Pages& pages) const;
  Count helper_seals_of(const Pages& pages) const;

  Context context;
  std::vector<BatchRecord> batches;
  FakeThreads threads;
  FakeMemory<HostAddr> memory{std::byte{0xa5}};
  FakeGpu gpu;
  FakeHal hal;
  std::unique_ptr<Driver> driver;
  Runtime runtime;

private:
  Page fresh_contents(VirtAddr page);
  bool is_current(VirtAddr page, const Page& contents);

  std::set<std::pair<Key, Nonce>> nonces_;
  std::map<VirtAddr, Count> versions_;
  Count writes_ = 0;
};

/// `count` numbers from `first`.
Counts sequence(Count first, Count count);

/// How a run ends: "ok", or the status of the RunError that `action` throws.
std::string status_of(const std::function<void()>& action);

} // namespace laegis::test

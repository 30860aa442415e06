// A whole driver: one thread serves GPU faults, a block at a time, and waits for every push.
// It has no prefetcher, no eviction and no key rotation, and it ignores hints.

#include "address_space.h"
#include "fault_ring.h"
#include "firmware/runtime/driver.h"

namespace minimal {
namespace {

const Model model = driver_seam.model("minimal");

class MinimalDriver : public Driver {
public:
  explicit MinimalDriver(Machine machine)
      : hal_(machine.hal), paging_(machine, 0),
        launches_(machine, static_cast<unsigned>(hal_.read(reg::copy_engines))), faults_(machine),
        space_(machine, paging_) {
    hal_.spawn("fault service", [this] {
      while (true) {
        faults_.wait();
        exclusively([&] { serve_faults(); });
      }
    });
  }

  VirtAddr allocate(Bytes size) override {
    VirtAddr base;
    exclusively([&] { base = space_.allocate(size); });
    return base;
  }

  void free(VirtAddr base) override {
    exclusively([&] { space_.free(base); });
  }

  void cpu_fault(VirtAddr address, AccessType /*access*/) override {
    const VirtAddr block = address.align_down(block_size);
    if (!space_.contains(block)) {
      device_error("driver", "the application touched memory that is not allocated", address.value);
    }
    exclusively([&] { space_.move_to_cpu(block); });
  }

  void launch(Count kernel) override { launches_.submit({cmd::Launch{kernel}}); }
  void synchronize() override { launches_.drain(); }

private:
  void serve_faults() {
    for (const VirtAddr page : faults_.take_pages()) {
      const VirtAddr block = page.align_down(block_size);
      if (space_.contains(block)) {
        space_.move_to_gpu(block);
      } else {
        paging_.run({cmd::Cancel{page}});
      }
    }
    paging_.run({cmd::Replay{}});
  }

  /// The application and the fault service share the address space and the paging channel.
  void exclusively(const std::function<void()>& work) {
    hal_.wait_until(unlocked_, WaitMode::sleep, "the driver's lock", [this] { return !locked_; });
    locked_ = true;
    work();
    hal_.synchronize();
    locked_ = false;
    hal_.wake(unlocked_);
  }

  Hal& hal_;
  Channel paging_;
  Channel launches_; // apart, since a kernel holds up its channel until its faults are served
  FaultRing faults_;
  AddressSpace space_;
  WaitQueue unlocked_;
  bool locked_ = false;
};

const Registered registered =
    driver_seam.add<MinimalDriver>(model, "Moves whole 2 MiB blocks under counter IVs.");

} // namespace
} // namespace minimal

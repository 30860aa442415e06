#pragma once

#include "firmware/uvm/copy/stream_driver.h"
#include "firmware/uvm/service/fault_service.h"

namespace laegis::uvm {

/// The driver of one GPU: its channels, keys, page tables, service thread and helpers.
class GpuDriver : public Driver {
public:
  using MakeCoherence = std::function<std::unique_ptr<Coherence>(Lock&)>;

  /// `make_coherence` is empty for a GPU that is alone.
  explicit GpuDriver(Machine machine, const MakeCoherence& make_coherence = {});
  ~GpuDriver() override;

  VirtAddr allocate(Bytes size) override;
  void free(VirtAddr base) override;
  void cpu_fault(VirtAddr address, AccessType access) override;
  void advise(VirtAddr first, Bytes size, Advice advice) override;
  void prefetch(VirtAddr first, Bytes size, Processor destination) override;
  void prepare() override { helpers_.take_head_start(); }
  StreamDriver* streams() override;
  void launch(Count kernel) override;
  void synchronize() override;

  /// For a driver of several GPUs.
  struct Parts {
    Lock& lock;
    VaSpace& space;
    Channels& channels;
    Transfer& transfer;
    WorkLaunch& launch;
    Migrator& migrator;
  };
  Parts parts() { return {lock_, space_, channels_, *transfer_, launch_, migrator_}; }
  /// All of `free` but giving up the addresses. The caller holds the lock.
  void empty(VirtAddr base);

private:
  /// Returns until when the application must wait, if it is throttled.
  std::optional<Time> bring_to_cpu(const BlockFaults& fault);
  std::vector<std::pair<VaBlock*, PageMask>> managed_pages_in(VirtAddr first, Bytes size);

  Machine machine_;
  Lock lock_;
  std::unique_ptr<Coherence> coherence_;
  VaSpace space_;
  ControlCipher cipher_;
  Channels channels_;
  std::unique_ptr<Transfer> transfer_;
  Residency residency_;
  WorkLaunch launch_;
  Migrator migrator_;
  ServicePhases phases_;
  Helpers helpers_;
  FaultService service_;
  std::optional<StreamDriver> streams_; // from the first call that needs it
  Time cpu_fault_time_;
  Time page_preparation_;
  Count& cpu_faults_;
};

} // namespace laegis::uvm

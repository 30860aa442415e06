#pragma once

#include "firmware/uvm/peers/group_streams.h"

namespace laegis::uvm {

/// The driver of several GPUs: one `GpuDriver` for each, whose address spaces mirror one another.
class GroupDriver : public Driver, private GpuGroup {
public:
  explicit GroupDriver(Machine machine) : machine_(machine), peers_(machine) {}

  VirtAddr allocate(Bytes size) override;
  void free(VirtAddr base) override;
  void cpu_fault(VirtAddr address, AccessType access) override;
  void launch(Count kernel) override;
  void synchronize() override;
  void advise(VirtAddr first, Bytes size, Advice advice) override;
  void prefetch(VirtAddr first, Bytes size, Processor destination) override;
  GroupStreams* streams() override;
  void prepare() override;
  GpuGroup* group() override { return this; }

private:
  void select(unsigned gpu) override { peers_.selected = gpu; }
  bool has_link() const override { return peers_.has_link; }
  void enable_peer(unsigned peer) override { streams()->enable_peer(peer); }

  Machine machine_;
  Peers peers_;
  std::optional<GroupStreams> streams_; // from the first call that needs it
};

} // namespace laegis::uvm

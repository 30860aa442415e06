#pragma once

#include "firmware/uvm/core/batching.h"
#include "firmware/uvm/core/copier.h"
#include "firmware/uvm/core/eviction.h"
#include "firmware/uvm/core/idle_time.h"
#include "firmware/uvm/core/placement.h"
#include "firmware/uvm/core/prefetcher.h"
#include "firmware/uvm/core/pushes.h"
#include "firmware/uvm/core/replay.h"
#include "firmware/uvm/core/thrashing.h"

/// The Wrapper of each of the driver's seams.
namespace laegis {

template <>
class Wrapper<uvm::Batching> : public WrapperBase<uvm::Batching> {
public:
  using WrapperBase::WrapperBase;

  std::vector<FaultEntry> take(Count most) override { return base().take(most); }
  std::vector<FaultEntry> peek(Count most) override { return base().peek(most); }
  Count left_over() const override { return base().left_over(); }
  void finish(RawCount batch) override { base().finish(batch); }
};

template <>
class Wrapper<uvm::FaultOrdering> : public WrapperBase<uvm::FaultOrdering> {
public:
  using WrapperBase::WrapperBase;

  void order(std::vector<uvm::BlockFaults>& batch) override { base().order(batch); }
};

template <>
class Wrapper<uvm::ReplayPolicy> : public WrapperBase<uvm::ReplayPolicy> {
public:
  using WrapperBase::WrapperBase;

  bool after_block(const uvm::BlockFaults& faults) override { return base().after_block(faults); }
  Action after_batch(const Batch& batch) override { return base().after_batch(batch); }
};

template <>
class Wrapper<uvm::PushForming> : public WrapperBase<uvm::PushForming> {
public:
  using WrapperBase::WrapperBase;

  std::vector<PageMask> split(const uvm::VaBlock& block, const PageMask& pages) override {
    return base().split(block, pages);
  }
};

template <>
class Wrapper<uvm::Placement> : public WrapperBase<uvm::Placement> {
public:
  using WrapperBase::WrapperBase;

  PageMask remote(const uvm::BlockFaults& faults, const PageMask& arriving) override {
    return base().remote(faults, arriving);
  }
};

template <>
class Wrapper<uvm::ThrashingControl> : public WrapperBase<uvm::ThrashingControl> {
public:
  using WrapperBase::WrapperBase;

  Verdict on_fault(const uvm::VaBlock& block, Processor processor, const PageMask& pages,
                   Time now) override {
    return base().on_fault(block, processor, pages, now);
  }
  void taken(const uvm::VaBlock& block, const PageMask& pages, Time now) override {
    base().taken(block, pages, now);
  }
  void freed(const uvm::VaBlock& block) override { base().freed(block); }
};

template <>
class Wrapper<uvm::Prefetcher> : public WrapperBase<uvm::Prefetcher> {
public:
  using WrapperBase::WrapperBase;

  void start(Machine machine) override { base().start(machine); }
  PageMask choose(Count block_pages, const PageMask& resident,
                  const PageMask& faulted) const override {
    return base().choose(block_pages, resident, faulted);
  }
  std::vector<uvm::AddressRange> on_fault(const Fault& fault) override {
    return base().on_fault(fault);
  }
  void freed(uvm::AddressRange allocation) override { base().freed(allocation); }
};

template <>
class Wrapper<uvm::Eviction> : public WrapperBase<uvm::Eviction> {
public:
  using WrapperBase::WrapperBase;

  void migrated(uvm::VaBlock& block) override { base().migrated(block); }
  void released(uvm::VaBlock& block) override { base().released(block); }
  uvm::VaBlock* victim() override { return base().victim(); }
};

template <>
class Wrapper<uvm::Preencryption> : public WrapperBase<uvm::Preencryption> {
public:
  using WrapperBase::WrapperBase;

  bool enabled() const override { return base().enabled(); }
  void launched(std::span<const VirtAddr> arguments) override { base().launched(arguments); }
  void servicing(std::vector<uvm::Forecast> batch) override { base().servicing(std::move(batch)); }
  void expect(std::vector<uvm::Forecast> forecasts) override {
    base().expect(std::move(forecasts));
  }
  std::optional<uvm::Forecast> next(uvm::Stager& stager) override { return base().next(stager); }
};

template <>
class Wrapper<uvm::IdleTime> : public WrapperBase<uvm::IdleTime> {
public:
  using WrapperBase::WrapperBase;

  bool lets_helpers_seal() const override { return base().lets_helpers_seal(); }
  void before_service(const std::vector<uvm::Forecast>& batch) override {
    base().before_service(batch);
  }
};

template <>
class Wrapper<uvm::Transfer> : public WrapperBase<uvm::Transfer> {
public:
  using WrapperBase::WrapperBase;

  HostAddr allocate_frames(Hal& hal, const uvm::VaBlock& block) override {
    return base().allocate_frames(hal, block);
  }
  void chunk_given(uvm::VaBlock& block, uvm::Push& push) override {
    base().chunk_given(block, push);
  }
  void to_gpu(uvm::VaBlock& block, const PageMask& pages, uvm::Push& push) override {
    base().to_gpu(block, pages, push);
  }
  void to_cpu(uvm::VaBlock& block, const PageMask& pages, Cause cause, uvm::Push& push) override {
    base().to_cpu(block, pages, cause, push);
  }
  void settle(const uvm::VaBlock& block) override { base().settle(block); }
  void host_copy_changed(uvm::VaBlock& block, const PageMask& pages) override {
    base().host_copy_changed(block, pages);
  }
  bool shares_domain() const override { return base().shares_domain(); }
  bool allows_remote_mapping() const override { return base().allows_remote_mapping(); }
  Bytes unit() const override { return base().unit(); }
  uvm::Stager* stager() override { return base().stager(); }
};

template <>
class Wrapper<uvm::Copier> : public WrapperBase<uvm::Copier> {
public:
  using WrapperBase::WrapperBase;

  bool is_asynchronous(const uvm::CopyJob& job) const override {
    return base().is_asynchronous(job);
  }
  bool shares_domain() const override { return base().shares_domain(); }
  uvm::Fence copy(const uvm::CopyJob& job) override { return base().copy(job); }
  void host_changed(uvm::VaBlock& block, const PageMask& pages) override {
    base().host_changed(block, pages);
  }
  void host_freed(uvm::VaBlock& block) override { base().host_freed(block); }
  void downloaded(const uvm::CopyJob& job) override { base().downloaded(job); }
};

} // namespace laegis

#pragma once

#include "firmware/runtime/workload.h"

/// The Wrapper of each of the runtime's seams.
namespace laegis {

template <>
class Wrapper<Driver> : public WrapperBase<Driver> {
public:
  using WrapperBase::WrapperBase;

  VirtAddr allocate(Bytes size) override { return base().allocate(size); }
  void free(VirtAddr first) override { base().free(first); }
  void cpu_fault(VirtAddr address, AccessType access) override {
    base().cpu_fault(address, access);
  }
  void launch(Count kernel) override { base().launch(kernel); }
  void synchronize() override { base().synchronize(); }
  void advise(VirtAddr first, Bytes size, Advice advice) override {
    base().advise(first, size, advice);
  }
  void prefetch(VirtAddr first, Bytes size, Processor destination) override {
    base().prefetch(first, size, destination);
  }
  Streams* streams() override { return base().streams(); }
  void prepare() override { base().prepare(); }
  GpuGroup* group() override { return base().group(); }
};

template <>
class Wrapper<Allocator> : public WrapperBase<Allocator> {
public:
  using WrapperBase::WrapperBase;

  Layout lay_out(Bytes element, const ArrayUsage& use) const override {
    return base().lay_out(element, use);
  }
};

template <>
class Wrapper<Workload> : public WrapperBase<Workload> {
public:
  using WrapperBase::WrapperBase;

  void run(Runtime& runtime, Verifier& verifier) override { base().run(runtime, verifier); }
  bool needs_rehearsal() const override { return base().needs_rehearsal(); }
  std::vector<Count> rehearse(Runtime& runtime) override { return base().rehearse(runtime); }
  void learn(const std::vector<Count>& rehearsed) override { base().learn(rehearsed); }
};

} // namespace laegis

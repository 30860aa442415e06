#pragma once

#include "firmware/runtime/driver.h"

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

} // namespace laegis

#pragma once

#include "firmware/runtime/driver_wrapper.h"
#include "firmware/runtime/workload.h"

/// The Wrapper of each of the runtime's seams.
namespace laegis {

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

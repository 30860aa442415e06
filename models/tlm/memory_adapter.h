#pragma once

#include "models/tlm/memory.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {

/// Makes a Memory of a plain TLM-2.0 target: a variant builds the target, and calls `adapt`.
/// The platform's many initiators share the target's one socket, DMI included.
class MemoryAdapter : public Memory {
public:
  MemoryAdapter(const sc_core::sc_module_name& name, Context& context, Bytes size);

  TargetPort& port() override { return port_; }
  Bytes size() const override { return size_; }

protected:
  void adapt(TargetPort& target) { out_.bind(target); }

private:
  class Relay : public Initiator {
  public:
    explicit Relay(Target& upstream) : Initiator("out"), upstream_(upstream) {}

  private:
    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
      upstream_.revoke_dmi(first, last);
    }

    Target& upstream_;
  };

  Time transport(const Transaction& transaction, Time at);

  Bytes size_;
  PageStates<bool> elided_; // which the target would forget
  Target port_;
  Relay out_{port_};
};

} // namespace laegis

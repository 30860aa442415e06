#pragma once

#include "models/tlm/memory.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {

class AtRequester;

/// Makes a Memory of an approximately timed target, with many requests in flight: a variant builds
/// the target, and calls `adapt`. The target decides every access's time, through `nb_transport`.
/// The bytes stay here, so it need store nothing, and what it returns for a read is not used.
class AtMemory : public Memory, private DmiMeter {
public:
  /// Accesses are widened to multiples of `smallest`, and cut into powers of two of up to
  /// `largest`, each aligned to its size.
  struct Bursts {
    Bytes smallest;
    Bytes largest;
  };

  AtMemory(const sc_core::sc_module_name& name, Context& context, Bytes size, Bursts bursts);
  ~AtMemory() override;

  TargetPort& port() override { return port_; }
  Bytes size() const override { return cells_.size(); }

protected:
  void adapt(TargetPort& target);

private:
  Time transport(const Transaction& transaction, Time at);
  bool grant(const Transaction& request, tlm::tlm_dmi& dmi);
  void note_written(std::span<const Extent> extents) override;
  Time book(std::span<const Extent> extents, bool write, Time at) override;

  Target port_;
  SparseMemory cells_;
  std::unique_ptr<AtRequester> requester_;
};

} // namespace laegis

#pragma once

#include "models/abi/peers.h"
#include "models/base/config/seam.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

#include <deque>

namespace laegis {

/// What joins the GPUs of one tenant. Each sends it accesses to the others' HBM.
class PeerLink : public Component {
public:
  /// What a GPU needs to keep the link busy.
  struct Depths {
    Count pages = 1;    // that its copy engine has in flight
    Count requests = 1; // of up to 128 B, that its kernels have
  };
  /// Sees, and may change, the bytes and any tag of each message as they lie on the wire.
  using Tap = std::function<void(ByteSpan bytes, ByteSpan tag)>;

  PeerLink(const sc_core::sc_module_name& name, Context& context, unsigned gpus);

  virtual peer::Protection protection() const = 0;
  /// Of a semaphore, one way.
  virtual Time latency() const { return {}; }
  virtual Depths depths() const { return {}; }

  std::deque<Target> from_gpu;
  std::deque<Initiator> to_memory;
  Tap tap;

protected:
  struct Route {
    unsigned from; // the GPU that asks
    unsigned to;
    GpuAddr address;
  };

private:
  Time enter(unsigned from, const Transaction& transaction, Time at);
  /// Sets `link_sealed` if the bytes crossed under a cipher and a tag.
  virtual Time carry(const Route& route, const Transaction& transaction, Time at) = 0;
};

inline const Seam<PeerLink, const char*, Context&, unsigned> peer_link_seam{
    every_model, "peer", "staged", "How bytes go from one GPU to another."};

} // namespace laegis

#include "models/nvlink/peer_link.h"

namespace laegis {
namespace {

class NoPeerLink : public PeerLink {
public:
  using PeerLink::PeerLink;

  peer::Protection protection() const override { return peer::Protection::no_link; }

private:
  Time carry(const Route& /*route*/, const Transaction& transaction, Time at) override {
    transaction.refuse("the GPUs have no link");
    return at;
  }
};

const Registered staged_registered = peer_link_seam.add<NoPeerLink>(
    peer_link_seam.model("staged"),
    "There is no link. The driver takes all through the CPU, as Hopper's does under CC.");

} // namespace
} // namespace laegis

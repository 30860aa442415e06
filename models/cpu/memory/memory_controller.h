#pragma once

#include "models/abi/hal.h"
#include "models/cpu/memory/dma_policy.h"
#include "models/cpu/memory/withheld_ciphertext.h"
#include "models/tlm/component.h"
#include "models/tlm/sockets.h"
#include "models/tlm/sparse_memory.h"

namespace laegis {

/// The TD's request to make pages private or shared.
struct Conversion {
  HostAddr first;
  Bytes size;
  Sharing sharing;
};

/// A core's question about bytes that it is about to seal into, or to copy. It takes no time.
struct PageQuery {
  HostAddr first;
  Bytes size;
  bool is_private = false;                        // answer: the first byte is the TD's own
  std::shared_ptr<const WithheldSeal> withheld{}; // answer: the first such message among them
};

/// Knows which host pages are the TD's own. It gives the TD's accesses to those a KeyID, shows
/// them to the hypervisor as zeros, and refuses the devices that the DMA policy does not admit. It
/// also follows the application's plaintext and withheld ciphertext from page to page, for the
/// auditor.
class MemoryController : public Component {
public:
  MemoryController(const sc_core::sc_module_name& name, Context& context, Bytes memory_size);

  Target in;
  Callee<Conversion> conversions;
  Callee<PageQuery> inquiries;
  Initiator memory{"memory"};

private:
  Time transport(const Transaction& transaction, Time at);
  bool may_reach_private_pages(const Transaction& transaction) const;
  void track_plaintext(const Transaction& transaction, bool admitted, bool is_private, Time at);
  void track_withheld(const Transaction& transaction, bool is_private, Time at);
  Time convert(const Conversion& conversion, Time at);
  Time answer(PageQuery& query, Time at) const;

  Bytes size_;
  bool trust_domain_;
  std::unique_ptr<DmaPolicy> dma_policy_;
  PageStates<Sharing> sharing_;
  PageStates<bool> secret_;
  WithheldCiphertext withheld_;
};

} // namespace laegis

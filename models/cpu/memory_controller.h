#pragma once

#include "models/abi/hal.h"
#include "models/cpu/dma_policy.h"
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

/// Knows which host pages are the TD's own. It gives the TD's accesses to those a KeyID, shows
/// them to the hypervisor as zeros, and refuses the devices that the DMA policy does not admit. It
/// also follows the application's plaintext from page to page, for the auditor.
class MemoryController : public Component {
public:
  static constexpr std::uint16_t td_key_id = 1;

  MemoryController(const sc_core::sc_module_name& name, Context& context, Bytes memory_size);

  Target in;
  Callee<Conversion> conversions;
  Initiator memory{"memory"};

private:
  Time transport(const Transaction& transaction, Time at);
  bool may_reach_private_pages(const Transaction& transaction) const;
  void follow_secrets(const Transaction& transaction, bool admitted, bool is_private, Time at);
  Time convert(const Conversion& conversion, Time at);

  Bytes size_;
  bool trust_domain_;
  std::unique_ptr<DmaPolicy> dma_policy_;
  PageStates<Sharing> sharing_;
  PageStates<bool> secret_;
};

} // namespace laegis

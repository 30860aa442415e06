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
  std::uint8_t tenant = 0;
  std::vector<HostAddr> inherited{}; // answer: the pages that were another tenant's
};

/// A core's question about bytes that it is about to seal into, or to copy. It takes no time.
struct PageQuery {
  HostAddr first;
  Bytes size;
  bool is_private = false;                        // answer: the first byte is the TD's own
  std::shared_ptr<const WithheldSeal> withheld{}; // answer: the first such message among them
};

/// Knows whose each host page is, and which are private. It gives accesses to those their owner's
/// KeyID, shows them to the hypervisor as zeros, and refuses the devices that the DMA policy does
/// not admit. It also follows the application's plaintext and withheld ciphertext from page to
/// page, for the auditor.
class MemoryController : public Component {
public:
  MemoryController(const sc_core::sc_module_name& name, Context& context, Bytes memory_size);

  Target in;
  Callee<Conversion> conversions;
  Callee<PageQuery> inquiries;
  Initiator memory{"memory"};

private:
  Time transport(const Transaction& transaction, Time at);
  Time pass_on(const Transaction& transaction, bool is_private, Time at);
  void report_dma(const Transaction& transaction, bool admitted, Time at) const;
  bool may_reach_private_pages(const Transaction& transaction) const;
  void track_plaintext(const Transaction& transaction, bool admitted, bool is_private, Time at);
  void track_withheld(const Transaction& transaction, bool is_private, Time at);
  Time convert(Conversion& conversion, Time at);
  void assign(Conversion& conversion);
  /// Returns the KeyID of the page's owner.
  std::uint16_t check_owner(const Transaction& transaction, Time at) const;
  Time answer(PageQuery& query, Time at) const;

  Bytes size_;
  bool trust_domain_;
  std::unique_ptr<DmaPolicy> dma_policy_;
  PageStates<Sharing> sharing_;
  PageStates<bool> secret_;
  PageStates<std::uint8_t> owners_; // 1 more than the last tenant that had each, if any has
  bool has_tenants_ = false;
  WithheldCiphertext withheld_;
};

} // namespace laegis

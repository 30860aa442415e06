#pragma once

#include "models/base/util/range_allocator.h"
#include "models/cpu/cipher/cipher.h"
#include "models/cpu/core/plaintext_tracker.h"
#include "models/cpu/core/scheduler.h"
#include "models/cpu/encryption/memory_encryption.h"
#include "models/cpu/memory/memory_controller.h"

#include <tlm_utils/peq_with_get.h>

#include <unordered_map>

namespace laegis {

/// The cores, with the little that an operating system adds. Firmware sees them through a `Guest`.
class Cores : public Component {
public:
  Cores(const sc_core::sc_module_name& name, Context& context, Bytes memory_size);

  Initiator memory{"memory"};
  Initiator mmio{"mmio"};
  Caller<CipherJob> cipher{"cipher"};
  Caller<Conversion> conversions{"conversions"};
  Caller<PageQuery> inquiries{"inquiries"};
  Caller<TweakRequest> retweaks{"retweaks"};
  /// Each PCI function interrupts at a word of its own, from `interrupt_address` up.
  Target interrupt_port;

private:
  friend class Guest;

  struct Vector {
    Count arrived = 0;
    WaitQueue waiters;
  };
  struct Function {
    const Probes* probes = nullptr;
    std::map<unsigned, Vector> vectors;
  };
  struct TrustDomain {
    PlaintextTracker secrets;
    std::unordered_map<std::uint64_t, UserMapping> user_pages;
  };

  Time receive_interrupt(const Transaction& transaction, Time at);
  void deliver_interrupts();

  Scheduler scheduler_;
  RangeAllocator frames_;
  std::map<unsigned, Function> functions_;
  std::map<unsigned, TrustDomain> domains_;
  tlm_utils::peq_with_get<Vector> arriving_{"arriving"};
};

} // namespace laegis

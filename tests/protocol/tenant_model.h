#pragma once

#include "tests/protocol/checker.h"

namespace laegis::test::protocol {

/// Tenants A and B on one GPU, each with one page at the same address and ID. A third may take over
/// a partition. They share a TLB and an IV cache of one entry, unless they are `partitioned`.
struct Tenants {
  enum class Mistake {
    none,
    one_secret,
    one_staging_pool,
    no_scrub,
    handover_keeps_secret,
    handover_keeps_iv_cache,
    tenant_from_command,
    untagged_iv_cache,
    untagged_tlb,
    rotation_clears_every_bank,
  };

  Mistake mistake = Mistake::none;
  bool partitioned = false;
};

Verdict check(const Tenants& tenants, Property wanted = Property::any);

} // namespace laegis::test::protocol

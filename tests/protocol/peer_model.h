#pragma once

#include "tests/protocol/checker.h"

namespace laegis::test::protocol {

/// Two streams of remote stores, A and B, between one pair of GPUs. A receiver counts for itself.
/// It takes the address and the key's slot from a header, which the attacker may change.
struct Peers {
  enum class Streams { two_directions, two_channels, two_tenants };
  enum class Mistake {
    none,
    one_key,              // for both directions, or both tenants
    channel_not_in_nonce, // each channel counts from 0 under the pair's key
    one_count,            // for channels that may overtake each other
    address_as_nonce,
    address_not_in_aad,
    reset_renews_own_only, // the key with which that GPU sends
    sender_rotates_first,
    old_key_retired_early,
    rotation_restarts_count,
    peers_across_tenants,
  };

  Streams streams = Streams::two_directions;
  Mistake mistake = Mistake::none;
};

Verdict check(const Peers& peers, Property wanted = Property::any);

} // namespace laegis::test::protocol

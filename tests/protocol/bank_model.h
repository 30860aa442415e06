#pragma once

#include "tests/protocol/checker.h"

namespace laegis::test::protocol {

/// One tenant's block, moving between the CPU and GPUs A and B. The defaults obey every rule.
struct Banks {
  /// Where a GPU finds the block's RV. In all but the first, both GPUs have one RV.
  enum class Layout {
    own,         // in a bank of its own
    fetched,     // in A's bank, for each use
    cached,      // likewise, but B keeps what it fetched
    invalidated, // and A's advance empties B's cache
    lazy,        // in a replica, which hears of the other's advance at any later time
    coherent,    // in a replica, which the other's advance changes at once
    broadcast,   // in a replica, which the driver advances through that GPU's own channel
    commanded,   // in each sealed command, so that no GPU needs a bank
  };
  /// What comes with a page that was sealed for one GPU and is handed to the other.
  enum class Forward { never, alone, with_rv, with_rv_and_key };
  enum class Ledger { key_bytes, key_id, key_id_and_gpu };
  enum class Mistake {
    none,
    reset_keeps_secret,
    reset_keeps_staged,
    one_entry_in_driver,
    bitmaps_for_each_gpu,
    entry_is_dropped,
    entry_travels,
    miss_frees_nonce,
    write_discards_own_only,
    write_frees_nonce,
    fetch_can_be_replayed,
  };

  Layout layout = Layout::own;
  bool shared_key = false;
  bool advance_drains_other = false;  // the other GPU is idle when an advance is queued
  bool advance_holds_other = false;   // and gets no command until that has taken effect
  bool rotation_drains_other = false; // a reset does likewise
  bool withheld = false;              // helpers seal into private memory, and discards free nonces
  Forward forward = Forward::never;
  Ledger ledger = Ledger::key_bytes;
  Mistake mistake = Mistake::none;

  Small pages = 1;
  Small rvs = 2;
  Small rekeys = 1; // rotations and resets
};

Verdict check(const Banks& banks, Property wanted = Property::any);

} // namespace laegis::test::protocol

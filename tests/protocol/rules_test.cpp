// The rules are numbered as in docs/designs/iv-bank-across-gpus.md.

#include "tests/protocol/bank_model.h"
#include "tests/protocol/expectations.h"
#include "tests/protocol/peer_model.h"
#include "tests/protocol/tenant_model.h"

namespace laegis::test::protocol {
namespace {

using BankMistake = Banks::Mistake;
using PeerMistake = Peers::Mistake;
using TenantMistake = Tenants::Mistake;
using Streams = Peers::Streams;

void expect_all_taken(const Verdict& verdict, std::initializer_list<const char*> actions) {
  for (const char* action : actions) {
    INFO(action);
    CHECK(verdict.costs.contains(action));
  }
}

/// Without rotations and resets, which would hide the plainer counterexample.
Banks steady_with(BankMistake mistake) { return {.mistake = mistake, .rekeys = 0}; }

TEST_CASE("a bank for each GPU is safe in every reachable state") {
  expect_all_taken(expect_safe(Banks{.rvs = 3}),
                   {"write", "seal-ahead", "duplicate", "migrate", "drop-copy", "bring-back",
                    "advance", "rotate", "reset", "run-advance", "run-copy"});
  expect_safe(Banks{.rekeys = 2});
  expect_safe(Banks{.pages = 2, .rvs = 1, .rekeys = 0});
}

TEST_CASE("a bank for each GPU is safe with two pages and an advance", "[.slow]") {
  expect_safe(Banks{.pages = 2, .rekeys = 0});
}

TEST_CASE("the peer link is safe in every reachable state") {
  for (const Streams streams :
       {Streams::two_directions, Streams::two_channels, Streams::two_tenants}) {
    expect_all_taken(expect_safe(Peers{streams}),
                     {"store", "receive", "receive-forged-header", "reset", "install-key",
                      "switch-key", "retire-key"});
  }
}

TEST_CASE("tenants on one GPU are safe in every reachable state") {
  for (const bool partitioned : {false, true}) {
    expect_all_taken(expect_safe(Tenants{.partitioned = partitioned}),
                     {"read", "write", "seal-ahead", "migrate", "bring-back", "advance", "rotate",
                      "hand-over", "run-advance", "run-copy"});
  }
}

TEST_CASE("multi-GPU rule 1: a secret for each tenant, GPU and reset") {
  expect_broken(Banks{.shared_key = true}, reuse, 3);
  expect_broken(Banks{.mistake = BankMistake::reset_keeps_secret}, reuse, 4);
  expect_broken(Banks{.mistake = BankMistake::reset_keeps_staged}, rejection, 4);
  expect_broken(Tenants{TenantMistake::one_secret}, reuse, 2);
  expect_broken(Tenants{TenantMistake::handover_keeps_secret}, reuse, 3);
}

TEST_CASE("multi-GPU rule 2: one bank for each secret") {
  expect_broken(Banks{.shared_key = true}, wrong_content, 4);
  expect_broken(steady_with(BankMistake::one_entry_in_driver), rejection, 3);
  expect_broken(steady_with(BankMistake::one_entry_in_driver), reuse, 8);
}

TEST_CASE("multi-GPU rule 3: entries never travel") {
  expect_broken(steady_with(BankMistake::entry_is_dropped), reuse, 5);
  expect_broken(steady_with(BankMistake::entry_travels), reuse, 9);
}

TEST_CASE("multi-GPU rule 4: peer keys for each tenant and ordered pair") {
  expect_broken(Peers{Streams::two_directions, PeerMistake::one_key}, reuse, 2);
  expect_broken(Peers{Streams::two_tenants, PeerMistake::one_key}, reuse, 2);
  expect_broken(Peers{.mistake = PeerMistake::reset_renews_own_only}, reuse, 3);
  expect_broken(Peers{.mistake = PeerMistake::address_as_nonce}, reuse, 2);
  expect_broken(Peers{.mistake = PeerMistake::address_not_in_aad}, wrong_content, 2);
}

TEST_CASE("multi-GPU rule 4: each peer channel has its own count and nonces") {
  expect_broken(Peers{Streams::two_channels, PeerMistake::channel_not_in_nonce}, reuse, 2);
  expect_broken(Peers{Streams::two_channels, PeerMistake::one_count}, rejection, 3);
}

TEST_CASE("multi-GPU rule 4: peer keys rotate in order, and the count runs on") {
  expect_broken(Peers{.mistake = PeerMistake::sender_rotates_first}, rejection, 3);
  expect_broken(Peers{.mistake = PeerMistake::old_key_retired_early}, rejection, 5);
  expect_broken(Peers{.mistake = PeerMistake::rotation_restarts_count}, wrong_content, 5);
}

TEST_CASE("multi-GPU rule 5: a page that was sealed for the wrong GPU is sealed afresh") {
  expect_broken(Banks{.forward = Banks::Forward::alone}, rejection, 3);
  expect_broken(steady_with(BankMistake::miss_frees_nonce), reuse, 7);
  expect_safe(Banks{.withheld = true});
}

TEST_CASE("multi-GPU rule 6: a write discards every GPU's ciphertext, and keeps the bit") {
  expect_broken(steady_with(BankMistake::write_discards_own_only), wrong_content, 8);
  expect_broken(steady_with(BankMistake::write_frees_nonce), reuse, 3);
  expect_broken(steady_with(BankMistake::write_frees_nonce), wrong_content, 4);
}

TEST_CASE("multi-GPU rule 7: forwarding is unsafe only if it races with a rotation") {
  expect_broken(Banks{.forward = Banks::Forward::with_rv}, rejection, 4);
  expect_broken(Banks{.forward = Banks::Forward::with_rv}, wrong_content, 6);
  expect_safe(Banks{.rotation_drains_other = true, .forward = Banks::Forward::with_rv});
  expect_safe(Banks{.forward = Banks::Forward::with_rv_and_key, .rvs = 1});
  expect_safe(Banks{.forward = Banks::Forward::with_rv_and_key, .rekeys = 0});
}

TEST_CASE("multi-GPU rule 8: tenants share no pool, peer or unscrubbed memory") {
  expect_broken(Tenants{TenantMistake::one_staging_pool}, rejection, 3);
  expect_broken(Peers{Streams::two_tenants, PeerMistake::peers_across_tenants}, wrong_content, 2);
  expect_broken(Tenants{TenantMistake::no_scrub}, wrong_content, 5);
  expect_broken(Tenants{TenantMistake::handover_keeps_iv_cache, true}, rejection, 6);
}

TEST_CASE("multi-GPU rule 9: a shared GPU keeps its tenants apart") {
  expect_broken(Tenants{TenantMistake::tenant_from_command}, reuse, 5);
  expect_broken(Tenants{TenantMistake::untagged_iv_cache}, rejection, 5);
  expect_broken(Tenants{TenantMistake::untagged_tlb}, wrong_content, 4);
  expect_broken(Tenants{TenantMistake::rotation_clears_every_bank}, reuse, 14);
  expect_safe(Tenants{TenantMistake::untagged_iv_cache, true});
  expect_safe(Tenants{TenantMistake::untagged_tlb, true});
}

TEST_CASE("multi-GPU rule 10: only a ledger of key bytes tells the truth") {
  CHECK(check(Banks{.shared_key = true, .ledger = Banks::Ledger::key_id_and_gpu}, reuse).safe());
  expect_broken(Banks{.ledger = Banks::Ledger::key_id}, reuse, 3); // a false alarm
}

} // namespace
} // namespace laegis::test::protocol

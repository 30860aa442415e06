// One or more tests for each rule of the IV Bank protocol. Besides what a test checks, the rig
// ends the run on a reused nonce and on any page that the other side cannot open.

#include "models/base/crypto/octets.h"
#include "tests/firmware/uvm/rig.h"
#include "tests/support/catch.h"

#include <openssl/evp.h>

namespace laegis::test {
namespace {

/// A helper then takes a millisecond over a block, which leaves time for a batch or a CPU fault.
const Setting long_seals{"driver.preencrypt.run_pages", "512"};

BlockId id_of(Rig& rig, const Pages& pages) { return rig.gpu.pde0(pages.base).id(); }

Word128 first_rv(Rig& rig, BlockId id) {
  const Key seed = derive_key(rig.hal.session_secret(), {Purpose::bank_seed, Direction::h2d}).key;
  return IvEntry::first(seed, id, 0).rv;
}

/// How often the GPU's RV for the block has moved on by 512.
Count advances_of(Rig& rig, const Pages& block) {
  const BlockId id = id_of(rig, block);
  return static_cast<Count>((rig.gpu.iv_entry(id).rv - first_rv(rig, id)) / 512);
}

void launch_until_sealing(Rig& rig, Count pages = 1) {
  const std::size_t before = rig.hal.seals().size();
  rig.launch();
  rig.run_until([&] { return rig.hal.seals().size() >= before + pages; });
}

bool is_under_way(const Rig& rig, const Seal& seal) { return rig.hal.now() < seal.end; }

/// Leaves the page on the host, with new contents and with both its nonces spent.
void spend_nonces(Rig& rig, const Pages& page) {
  REQUIRE(rig.gpu_sees(page));
  rig.host_write(page);
}

template <std::size_t Size>
std::array<std::byte, Size> big_endian(Word128 value) {
  std::array<std::byte, Size> bytes{};
  for (std::size_t i = Size; i-- > 0; value >>= 8) {
    bytes[i] = static_cast<std::byte>(value & 0xff);
  }
  return bytes;
}

std::pair<PageBuffer, Word128> openssl_gcm(const Key& key, const Nonce& nonce, ByteView aad,
                                           ByteView page) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> gcm{EVP_CIPHER_CTX_new(),
                                                                            EVP_CIPHER_CTX_free};
  PageBuffer ciphertext{};
  Tag tag{};
  int size = 0;
  EVP_EncryptInit_ex(gcm.get(), EVP_aes_256_gcm(), nullptr, octets(key), octets(nonce));
  EVP_EncryptUpdate(gcm.get(), nullptr, &size, octets(aad), static_cast<int>(aad.size()));
  EVP_EncryptUpdate(gcm.get(), writable_octets(ciphertext), &size, octets(page),
                    static_cast<int>(page.size()));
  EVP_EncryptFinal_ex(gcm.get(), writable_octets(tag), &size);
  EVP_CIPHER_CTX_ctrl(gcm.get(), EVP_CTRL_GCM_GET_TAG, sizeof tag, tag.data());
  std::ranges::reverse(tag);
  return {ciphertext, std::bit_cast<Word128>(tag)};
}

} // namespace

TEST_CASE("rule 1: an ID that is freed and reused does not restart its RV") {
  Rig rig{with_iv_bank()};
  const BlockId id{0};
  for (Count life = 0; life < 3; ++life) {
    const Pages pages = rig.allocate_written(8);
    REQUIRE(id_of(rig, pages) == id);
    CHECK(rig.gpu_sees(pages.part(0, 4)));
    CHECK(advances_of(rig, pages) == life);
    rig.free(pages);
  }
}

TEST_CASE("rule 1: each direction and purpose has its own key") {
  Rig rig{with_iv_bank(), {.copy_engines = 1}};
  std::set<Key> keys;
  rig.context.probes.sealed.listen(
      [&](const CipherEvent& event) { keys.insert(event.key.material.key); });
  const Pages pages = rig.allocate_written(2);
  spend_nonces(rig, pages.part(0, 1));

  CHECK(advances_of(rig, pages) == 0); // so the page went both ways under one nonce
  CHECK(keys.size() == 5);             // pages each way, commands, faults and semaphores
}

TEST_CASE("rule 2: a page is standard AES-GCM with its address as AAD and its ID in the trailer") {
  Rig rig{with_iv_bank()};
  constexpr Count id = 5;
  constexpr Count index = 77;
  const Pages page = rig.allocate(6 * pages_per_block).part(id * pages_per_block + index, 1);
  Page plaintext;
  plaintext.fill(0x0123'4567'89ab'cdef);
  rig.runtime.write(page, 0, {&plaintext, 1});
  rig.fault(page);

  const Word128 rv = first_rv(rig, static_cast<BlockId>(id));
  const Key key = derive_key(rig.hal.session_secret(), {Purpose::bank_page, Direction::h2d}).key;
  const auto expected = openssl_gcm(key, big_endian<12>((rv + index) << 19 | id),
                                    bytes_of(page.base.value), bytes_of(plaintext));
  const cmd::Decrypt copy = rig.gpu.executed<cmd::Decrypt>().at(0);
  CHECK(to_hex(rig.memory.get<PageBuffer>(copy.host)) == to_hex(expected.first));
  CHECK(to_hex(rig.memory.get<Tag>(copy.trailers)) ==
        to_hex(big_endian<16>(expected.second >> 19 << 19 | id)));
}

TEST_CASE("rule 3: commands carry the ID of PDE0 which an unmap does not erase") {
  Rig rig{with_iv_bank()};
  rig.allocate(130 * pages_per_block);
  const Pages page = rig.allocate_written(1);
  spend_nonces(rig, page);
  REQUIRE(rig.on_gpu(page).empty());
  CHECK(index_of(id_of(rig, page)) == 130);

  CHECK(rig.gpu_sees(page));
  CHECK(rig.gpu.executed<cmd::Encrypt>().at(0).iv == 130);
  CHECK(rig.gpu.executed<cmd::Decrypt>().at(1).iv == 130);
}

TEST_CASE("rule 4: a page that goes to the GPU again after a write advances its block") {
  Rig rig{with_iv_bank()};
  const Pages block = rig.allocate_written(16);
  spend_nonces(rig, block.part(3, 1));
  CHECK(rig.gpu_sees(block.part(4, 1)));
  CHECK(advances_of(rig, block) == 0);

  CHECK(rig.gpu_sees(block.part(3, 1)));
  CHECK(advances_of(rig, block) == 1);

  rig.host_write(block.part(4, 1)); // the advance has made its nonces fresh
  CHECK(rig.gpu_sees(block.part(4, 1)));
  CHECK(advances_of(rig, block) == 1);
}

TEST_CASE("rule 4: a page that goes to the host again after a write advances its block") {
  Rig rig{with_iv_bank()};
  const Pages page = rig.allocate(16).part(3, 1);
  rig.gpu_write(page);
  CHECK(rig.host_sees(page));
  rig.gpu_write(page);
  CHECK(advances_of(rig, page) == 0);

  CHECK(rig.host_sees(page));
  CHECK(advances_of(rig, page) == 1);
}

TEST_CASE("rule 4: a full migration advances the block and clears CTR") {
  const Count size = GENERATE(100U, 512U);
  Rig rig{with_iv_bank()};
  const Pages block = rig.allocate_written(size);
  CHECK(rig.gpu_sees(block.part(1, size - 1)));
  CHECK(rig.gpu.iv_entry(id_of(rig, block)).counter == size - 1);
  CHECK(advances_of(rig, block) == 0);

  CHECK(rig.gpu_sees(block));
  CHECK(rig.gpu.iv_entry(id_of(rig, block)).counter == 0);
  CHECK(advances_of(rig, block) == 1);
}

TEST_CASE("rule 5: an advance waits for an old transfer in flight and a new one waits for it") {
  Rig rig{with_iv_bank()};
  const Pages block = rig.allocate_written(8);
  const auto delay_all = [&](Time delay) {
    rig.gpu.delay(0, delay);
    rig.gpu.delay(1, delay);
  };
  delay_all(2ms);
  rig.prefetch(block.part(0, 4));
  delay_all(1ms);
  rig.prefetch(block.part(4, 4)); // completes the migration
  REQUIRE(rig.stat("driver.iv_advances") == 1);
  REQUIRE(rig.gpu.executed<cmd::Decrypt>().empty());
  delay_all({});
  CHECK(rig.host_sees(block));

  const Time advanced = rig.gpu.executed<cmd::AdvanceIv>().at(0).time;
  CHECK(rig.gpu.executed<cmd::Decrypt>().at(1).time < advanced);
  CHECK(rig.gpu.executed<cmd::Encrypt>().at(0).time > advanced);
}

TEST_CASE("rule 5: an eviction opens under the old RV though its own push advances the block") {
  Rig rig{with_iv_bank({{"driver.memory_limit", "4MiB"}})};
  const Pages victim = rig.allocate(8);
  rig.gpu_write(victim);
  rig.gpu_write(rig.allocate(1));
  rig.gpu_write(rig.allocate(1));

  const auto copy = rig.gpu.executed<cmd::Encrypt>().at(0);
  const auto advance = rig.gpu.executed<cmd::AdvanceIv>().at(0);
  CHECK(advance.channel == copy.channel);
  CHECK(advance.push == copy.push);
  CHECK(advance.time > copy.time);
  CHECK(rig.host_sees(victim));
}

TEST_CASE("rule 6: a host write discards ciphertext that is staged or in progress") {
  const bool in_progress = GENERATE(true, false);
  Rig rig{with_helpers({long_seals})};
  const Pages block = rig.allocate_written(pages_per_block);
  const Pages page = block.part(9, 1);
  launch_until_sealing(rig);
  if (!in_progress) {
    rig.settle();
  }
  CHECK_FALSE(rig.hal.may_store(page.base));
  rig.host_write(page);
  REQUIRE(is_under_way(rig, rig.hal.seals().front()) == in_progress);
  rig.settle();

  CHECK(rig.gpu_sees(block.part(10, 1)));
  CHECK(advances_of(rig, block) == 0);
  CHECK(rig.gpu_sees(page));
  CHECK(advances_of(rig, block) == 1); // the discarded seal spent the nonce
}

TEST_CASE("rule 6: freeing a block during its seal leaves nothing for the next owner of its ID") {
  // The pool holds one block, so the next owner is sealed ahead only if the slots come back.
  Rig rig{with_helpers({long_seals, {"driver.transfer.staging_pool", "2MiB"}})};
  const Pages old = rig.allocate_written(pages_per_block);
  launch_until_sealing(rig);
  rig.free(old);
  const Pages block = rig.allocate_written(16);
  REQUIRE(block.base == old.base);
  REQUIRE(is_under_way(rig, rig.hal.seals().front()));
  rig.launch();
  rig.settle();

  rig.fault(block.part(0, 1));
  CHECK(rig.gpu_sees(block));
  CHECK(rig.stat("driver.preencrypted_used") == 15);
  CHECK(rig.stat("driver.preencrypted_wasted") == pages_per_block);
}

TEST_CASE("rule 6: an advance discards the block's ciphertext that is staged or in progress") {
  const bool in_progress = GENERATE(true, false);
  Rig rig{with_helpers({long_seals})};
  const Pages block = rig.allocate_written(pages_per_block);
  spend_nonces(rig, block.part(0, 1));
  launch_until_sealing(rig);
  if (!in_progress) {
    rig.settle();
  }
  CHECK(rig.gpu_sees(block.part(0, 1)));
  REQUIRE(advances_of(rig, block) == 1);
  REQUIRE(is_under_way(rig, rig.hal.seals().at(1)) == in_progress);

  CHECK(rig.gpu_sees(block));
  CHECK(rig.stat("driver.preencrypted_wasted") == pages_per_block - 1);
}

TEST_CASE("rule 7: a push advances before its first seal even if only a later page needs it") {
  Rig rig{with_iv_bank()};
  const Pages block = rig.allocate_written(16);
  spend_nonces(rig, block.part(9, 1));
  rig.raise(block.part(0, 1));
  rig.fault(block.part(9, 1));

  const auto copies = rig.gpu.executed<cmd::Decrypt>();
  const auto advance = rig.gpu.executed<cmd::AdvanceIv>().at(0);
  REQUIRE(copies.size() == 3);
  CHECK(advance.push == copies[1].push);
  CHECK(advance.time < copies[1].time);
  CHECK(rig.gpu_sees(block));
}

TEST_CASE("rule 7: a helper passes over a block that is held for a push to the GPU") {
  Rig rig{with_helpers({{"driver.preencrypt.model", "fault-buffer"}, {"driver.batch_size", "1"}})};
  const Pages busywork = rig.allocate_written(100);
  const Pages held = rig.allocate_written(101);
  rig.launch();
  rig.raise(rig.allocate(1));
  rig.raise(busywork);
  rig.raise(held.part(100, 1));
  rig.run_until([&] { return rig.batches.size() == 1; });
  rig.prefetch(held.part(0, 100));

  // The helper ran out of other work while the application was sealing the held block.
  const Seal demand = rig.seals_of(held.part(0, 1)).at(0);
  REQUIRE(rig.seals_of(busywork).at(99).end > demand.start);
  REQUIRE(rig.seals_of(busywork).at(99).end < demand.end);
  CHECK(rig.helper_seals_of(held) == 0);
}

TEST_CASE("rule 7: a helper passes over a block whose pages have not yet reached the host") {
  Rig rig{with_helpers()};
  const Pages busywork = rig.allocate_written(64);
  const Pages held = rig.allocate(1);
  rig.gpu_write(held);
  launch_until_sealing(rig);
  rig.gpu.delay(1, 1ms);
  CHECK(rig.host_sees(held));

  REQUIRE(rig.seals_of(busywork).at(63).end < rig.gpu.executed<cmd::Encrypt>().at(0).time);
  CHECK(rig.helper_seals_of(held) == 0);
  CHECK(rig.gpu_sees(held));
}

TEST_CASE("rule 7: a helper skips a page whose nonce is spent and never advances") {
  Rig rig{with_helpers()};
  const Pages block = rig.allocate_written(16);
  spend_nonces(rig, block.part(5, 1));
  rig.launch();
  rig.settle();
  CHECK(rig.helper_seals_of(block) == 15);
  CHECK(rig.helper_seals_of(block.part(5, 1)) == 0);
  CHECK(rig.stat("driver.iv_advances") == 0);
}

TEST_CASE("rule 8: overflow drains the other channels and discards all that was sealed ahead") {
  Rig rig{with_helpers({{"driver.preencrypt.run_pages", "128"}}), {.iv_headroom = 1}};
  const Pages overflowing = rig.allocate_written(1);
  const Pages in_flight = rig.allocate_written(16);
  const Pages ahead = rig.allocate_written(pages_per_block);
  spend_nonces(rig, overflowing);
  launch_until_sealing(rig, 16 + 2 * 128); // one run is staged, and the next has begun
  const Seal in_progress = rig.hal.seals().back();

  rig.gpu.delay(1, 5ms);
  rig.prefetch(in_flight);
  rig.prefetch(overflowing);
  REQUIRE(rig.gpu.executed<cmd::AdvanceIv>().at(0).time < in_progress.end);

  const auto old_copy = rig.gpu.executed<cmd::Decrypt>().at(1);
  const auto rotation = rig.gpu.executed<cmd::RotateBankKeys>().at(0);
  CHECK(old_copy.address == in_flight.base);
  CHECK(old_copy.channel != rotation.channel);
  CHECK(old_copy.time < rotation.time);

  CHECK(rig.gpu_sees(overflowing));
  CHECK(rig.gpu_sees(in_flight));
  CHECK(rig.gpu_sees(ahead));
  CHECK(rig.seals_of(overflowing).back().key.generation == 1);
  CHECK(rig.stat("driver.key_rotations") == 1);
  CHECK(rig.stat("driver.preencrypted_wasted") == 2 * 128);
}

TEST_CASE("rule 8: no channel uses the new keys before the GPU has them") {
  Rig rig{with_iv_bank(), {.iv_headroom = 1}};
  const Pages overflowing = rig.allocate_written(1);
  const Pages other = rig.allocate_written(1);
  spend_nonces(rig, overflowing);
  rig.gpu.delay(0, 1ms);
  rig.raise(overflowing);
  CHECK(rig.gpu_sees(other));
  CHECK(rig.seals_of(other).at(0).key.generation == 1);
}

TEST_CASE("rule 8: an ID uses all its RVs and then starts afresh under new keys") {
  Rig rig{with_iv_bank(), {.iv_headroom = 3}};
  const Pages page = rig.allocate(16).part(0, 1);
  Counts rotations;
  for (int trip = 0; trip < 7; ++trip) {
    rig.gpu_write(page);
    CHECK(rig.host_sees(page)); // takes one RV each time
    rotations.push_back(rig.stat("driver.key_rotations"));
  }
  CHECK(rotations == Counts{0, 0, 0, 1, 1, 1, 2});
}

} // namespace laegis::test

#include "models/sim/aes_unit.h"
#include "models/sim/context.h"
#include "tests/support/oracle.h"

#include <set>

namespace laegis::test {
namespace {

constexpr Word128 rv_limit = Word128{1} << 77;
constexpr KeyId page_key{Purpose::page, Direction::h2d};

Key secret() { return random_object<Key>(1); }
Config in_mode(const std::string& mode) { return Config{std::vector<Setting>{{"data", mode}}}; }

TEST_CASE("A bank nonce is RV plus the page and then the ID") {
  CHECK(to_hex(IvEntry{BlockId{5}, 512}.nonce(1)) == "000000000000000010080005");
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    const Word128 rv = random_object<Word128>(seed) % rv_limit / 512 * 512;
    const std::uint32_t id = 0x7ffff - seed * 5000;
    const Count page = 511 - seed * 5;
    CHECK(to_hex(IvEntry{BlockId{id}, rv}.nonce(page)) ==
          to_hex(oracle::bank_nonce(rv + page, id)));
  }
}

TEST_CASE("A first RV is a multiple of 512 that depends on the seed and the ID") {
  std::set<Word128> seen;
  Word128 bits_used = 0;
  for (std::uint32_t i = 0; i < 200; ++i) {
    const IvEntry entry = IvEntry::first(random_object<Key>(i % 2), BlockId{i / 2}, 0);
    CHECK((entry.valid && !entry.overflow && !entry.rotate && entry.counter == 0));
    CHECK(index_of(entry.id) == i / 2);
    seen.insert(entry.rv);
    bits_used |= entry.rv;
  }
  CHECK(seen.size() == 200);
  CHECK((bits_used == rv_limit - 512));
}

TEST_CASE("An advance adds 512 to RV and clears the page count") {
  IvEntry entry{.rv = 1024};
  entry.count_pages(500);
  entry.count_pages(20);
  CHECK(entry.counter == 8);
  entry.advance();
  CHECK((entry.rv == 1536));
  CHECK(entry.counter == 0);
  CHECK_FALSE((entry.overflow || entry.rotate));
}

TEST_CASE("An advance past the last RV sets O and R and does not wrap") {
  IvEntry entry = IvEntry::first(secret(), BlockId{1}, 2);
  CHECK(entry.can_advance());
  entry.advance();
  CHECK_FALSE(entry.overflow);
  CHECK_FALSE(entry.can_advance());
  entry.advance();
  CHECK((entry.overflow && entry.rotate));
  CHECK((entry.rv == rv_limit - 512));
}

TEST_CASE("A bank trailer is 109 bits of the tag and then the ID") {
  const std::uint32_t id = GENERATE(0U, 1U, 0x40000U, 0x7ffffU);
  const auto tag = random_object<Tag>(GENERATE(1U, 2U, 3U));
  CHECK(to_hex(bank_trailer(tag, BlockId{id})) == to_hex(oracle::bank_trailer(tag, id)));
}

TEST_CASE("A counter nonce is the count and the channel under the mask") {
  CHECK(to_hex(counter_nonce({}, 3, 0x2'0000'0001)) == "010000000300000002000000");
  Nonce mask;
  mask.fill(std::byte{0xff});
  CHECK(to_hex(counter_nonce(mask, 3, 1)) == "fefffffffcffffffffffffff");
}

TEST_CASE("A key and its mask come by HKDF from the key's name") {
  const KeyMaterial material = derive_key(secret(), {Purpose::bank_page, Direction::d2h, 3, 7});
  CHECK(to_hex(bytes_of(material)) == to_hex(oracle::hkdf(secret(), "bank-page d2h 3 7", 44)));
}

TEST_CASE("Each purpose and direction and channel and generation has its own key") {
  using enum Purpose;
  Keyring keys{secret()};
  std::set<std::string> seen;
  for (const Purpose purpose : {page, bank_page, bank_seed, command, fault, semaphore}) {
    for (unsigned i = 0; i < 8; ++i) {
      const KeyId id{purpose, static_cast<Direction>(i % 2), i / 2 % 2, i / 4};
      seen.insert(to_hex(keys[id].material.key));
    }
  }
  CHECK(seen.size() == 6 * 8);
}

TEST_CASE("An AES unit seals a page as OpenSSL does") {
  const Context context{Config{}};
  SessionKey key{secret(), page_key};
  const Buffer plaintext = random_bytes(page_size, 2);
  const VirtAddr address{0x7f00'0000'3000};
  Envelope envelope{key.nonce(1), bytes_of(address)};
  const oracle::Sealed expected =
      oracle::gcm(key.material.key, envelope.nonce, envelope.aad, plaintext);

  const AesUnit unit{"unit", context};
  PageBuffer ciphertext{};
  CHECK(same(unit.seal(key, envelope, plaintext, ciphertext, {}), expected.tag));
  CHECK(same(ciphertext, expected.ciphertext));
  envelope.bank_id = BlockId{9};
  CHECK(same(unit.seal(key, envelope, plaintext, ciphertext, {}),
             oracle::bank_trailer(expected.tag, 9)));
}

TEST_CASE("A real or symbolic tag verifies only under the same key and nonce and address and ID") {
  const Content content = GENERATE(Content::bytes, Content::elided);
  Context context{in_mode(GENERATE("real", "timing"))};
  std::vector<bool> verdicts;
  context.probes.opened.listen(
      [&](const CipherEvent& event) { verdicts.push_back(event.accepted); });
  const AesUnit unit{"unit", context};
  SessionKey key{secret(), page_key};
  VirtAddr address{0x7f00'0000'3000};
  Envelope envelope{key.nonce(1), bytes_of(address), 2, address, BlockId{9}, content};
  PageBuffer ciphertext{};
  PageBuffer scratch{};
  const Tag trailer = unit.seal(key, envelope, zero_page, ciphertext, {});
  KeyId receiver_id = page_key;
  const auto open = [&] {
    SessionKey receiver{secret(), receiver_id};
    unit.open(receiver, envelope, ciphertext, trailer, scratch, {});
  };
  CHECK_NOTHROW(open());

  SECTION("another key") { receiver_id.generation = 1; }
  SECTION("the next nonce") { envelope.nonce = key.nonce(2); }
  SECTION("a nonce that differs in its last bit") { envelope.nonce.back() ^= std::byte{1}; }
  SECTION("another address") { address += page_size; }
  SECTION("another ID") { envelope.bank_id = BlockId{8}; }

  const Failure failure = failure_of(open);
  CHECK(failure.status == Status::integrity_failure);
  CHECK(failure.component == "unit");
  CHECK(failure.channel == 2U);
  CHECK(failure.address == 0x7f00'0000'3000U);
  CHECK(verdicts == std::vector{true, false});
}

TEST_CASE("In either data mode a message is unreadable until it is opened and every byte counts") {
  const Context context{in_mode(GENERATE("real", "timing"))};
  const AesUnit unit{"unit", context};
  SessionKey key{secret(), page_key};
  const Buffer plaintext = random_bytes(Bytes{GENERATE(8U, 37U)}, 3);
  const Envelope envelope{key.nonce(1), {}};
  Buffer sealed = plaintext;
  const Tag trailer = unit.seal(key, envelope, sealed, sealed, {});
  CHECK(sealed != plaintext);
  Buffer opened(plaintext.size());
  const auto open = [&] { unit.open(key, envelope, sealed, trailer, opened, {}); };
  open();
  CHECK(opened == plaintext);
  for (std::byte& byte : sealed) {
    byte ^= std::byte{0x80};
    CHECK(failure_of(open).status == Status::integrity_failure);
    byte ^= std::byte{0x80};
  }
}

} // namespace
} // namespace laegis::test

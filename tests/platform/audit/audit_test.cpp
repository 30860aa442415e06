#include "platform/audit/nonce_ledger.h"
#include "platform/io/child_process.h"
#include "tests/platform/numbered_pages.h"
#include "tests/platform/runs.h"
#include "tests/support/dice.h"

#include <openssl/evp.h>

#include <set>
#include <sstream>

namespace laegis::test {
namespace {

using enum NonceLedger::Verdict;

SessionKey key_of(Purpose purpose, Direction direction = Direction::h2d, unsigned channel = 0,
                  Count generation = 0) {
  return {Key{}, {purpose, direction, channel, generation}};
}

Nonce bank_nonce(Count id, Word128 rv, Count page) {
  return IvEntry{.id = static_cast<BlockId>(id), .rv = rv}.nonce(page);
}

using Octets = std::vector<unsigned char>;

Octets from_hex(const Json& field) {
  const auto& text = field.get_ref<const std::string&>();
  Octets octets(text.size() / 2);
  if (!text.empty() &&
      OPENSSL_hexstr2buf_ex(octets.data(), octets.size(), nullptr, text.c_str(), '\0') != 1) {
    throw std::runtime_error("this is not hex: " + text);
  }
  return octets;
}

/// OpenSSL's AES-256-GCM, under the key, nonce and AAD of a captured line.
class OpensslGcm {
public:
  OpensslGcm(const Json& line, bool encrypts) {
    const Octets key = from_hex(line.at("key"));
    const Octets nonce = from_hex(line.at("nonce"));
    const Octets aad = from_hex(line.at("aad"));
    REQUIRE((key.size() == 32 && nonce.size() == 12));
    EVP_CipherInit_ex(context_.get(), EVP_aes_256_gcm(), nullptr, key.data(), nonce.data(),
                      encrypts ? 1 : 0);
    update(nullptr, aad);
  }

  std::optional<Octets> open(const Octets& ciphertext, Octets tag) {
    Octets plaintext(ciphertext.size());
    update(plaintext.data(), ciphertext);
    EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_GCM_SET_TAG, static_cast<int>(tag.size()),
                        tag.data());
    return finish() ? std::optional{plaintext} : std::nullopt;
  }

  Octets tag_of(Octets plaintext) {
    update(plaintext.data(), plaintext);
    finish();
    Octets tag(16);
    EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_GCM_GET_TAG, 16, tag.data());
    return tag;
  }

private:
  void update(unsigned char* out, const Octets& in) {
    if (int size = 0; !in.empty()) {
      EVP_CipherUpdate(context_.get(), out, &size, in.data(), static_cast<int>(in.size()));
    }
  }
  bool finish() {
    std::array<unsigned char, 16> rest{};
    int size = 0;
    return EVP_CipherFinal_ex(context_.get(), rest.data(), &size) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

/// As any library can: on the tag's first 13 bytes.
std::optional<Octets> open(const Json& line) {
  Octets tag = from_hex(line.at("tag"));
  tag.resize(13);
  return OpensslGcm{line, false}.open(from_hex(line.at("ciphertext")), tag);
}

Octets leading_bits(Octets tag, Count bits) {
  tag.resize(divide_up(bits, 8));
  tag.back() &= static_cast<unsigned char>(0xff << (8 * tag.size() - bits));
  return tag;
}

std::vector<Json> lines_of(const std::string& text) {
  std::vector<Json> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(Json::parse(line));
  }
  return lines;
}

/// The test's workload exists only in this program, so this does not go through the real one.
std::vector<Json> capture(const Sets& sets) {
  return lines_of(in_child_process([&] {
    std::ostringstream out;
    run_in_this_process(Scenario{"", sets}.resolve(), {.capture = &out});
    return out.str();
  }));
}

void check_capture(const Sets& sets, Count rounds, Count page_tag_bits) {
  std::set<std::pair<std::string, std::string>> spent;
  std::map<std::string, Count> messages;
  std::map<std::string, std::set<std::string>> keys;
  for (const Json& line : capture(sets + Sets{"workload.model=test-numbered-pages",
                                              "workload.rounds=" + std::to_string(rounds)})) {
    const std::string kind = line.at("kind");
    const std::string stream = kind + " " + line.at("direction").get<std::string>();
    const Count number = ++messages[stream];
    CAPTURE(stream, number);
    keys[stream].insert(line.at("key").get<std::string>());
    REQUIRE(line.at("accepted") == true);
    REQUIRE(spent.emplace(line.at("key"), line.at("nonce")).second);

    const std::optional<Octets> plaintext = open(line);
    REQUIRE(plaintext.has_value());
    const Count tag_bits = kind == "page" ? page_tag_bits : 128;
    REQUIRE(line.at("tag_bits") == tag_bits);
    REQUIRE(from_hex(line.at("tag")) ==
            leading_bits(OpensslGcm{line, true}.tag_of(*plaintext), tag_bits));
    if (kind == "page") {
      const VirtAddr address{line.at("va").get<Count>()};
      REQUIRE(plaintext->size() == page_size.value);
      REQUIRE(std::memcmp(plaintext->data(), numbered_page(address).data(), page_size.value) == 0);
      REQUIRE(line.at("aad") == (tag_bits == 128 ? "" : to_hex(bytes_of(address))));
    }
  }

  for (const char* stream : {"page h2d", "page d2h"}) {
    CHECK(messages[stream] == rounds * numbered_pages);
    CHECK(keys[stream].size() > 1); // one block keeps to one channel, so the keys have rotated
  }
  CHECK(messages["fault d2h"] >= rounds);
  CHECK(messages["command h2d"] >= rounds);
  CHECK(messages["semaphore d2h"] == messages["command h2d"]);
  CHECK(messages.size() == 5);
  std::set<std::string> all_keys;
  for (const auto& [stream, own] : keys) {
    for (const std::string& key : own) {
      CHECK(all_keys.insert(key).second); // no two purposes or directions share one
    }
  }
}

} // namespace

TEST_CASE("The ledger knows each nonce of a counter that it has seen") {
  const SessionKey key = key_of(Purpose::page);
  NonceLedger ledger;
  for (const Count count : {1U, 2U, 3U, 7U, 5U}) {
    CHECK(ledger.spend(key, key.nonce(count)) == fresh);
  }
  CHECK(ledger.intervals() == 3);
  for (const Count count : {1U, 2U, 3U, 5U, 7U}) {
    CHECK(ledger.spend(key, key.nonce(count)) == reused);
  }
  CHECK(ledger.spend(key, key.nonce(4)) == fresh);
  CHECK(ledger.spend(key, key.nonce(6)) == fresh);
  CHECK(ledger.intervals() == 1);
}

TEST_CASE("The ledger tells apart nonces that differ in any one bit") {
  const SessionKey key = key_of(GENERATE(Purpose::page, Purpose::bank_page));
  NonceLedger ledger;
  for (const NonceLedger::Verdict verdict : {fresh, reused}) {
    CHECK(ledger.spend(key, Nonce{}) == verdict);
    for (std::size_t bit = 0; bit < 8 * sizeof(Nonce); ++bit) {
      Nonce nonce{};
      nonce.at(bit / 8) = std::byte{1} << bit % 8;
      CAPTURE(bit);
      CHECK(ledger.spend(key, nonce) == verdict);
    }
  }
}

TEST_CASE("One nonce may serve under each of several keys") {
  const std::array keys{key_of(Purpose::page), key_of(Purpose::page, Direction::d2h),
                        key_of(Purpose::page, Direction::h2d, 1), key_of(Purpose::command),
                        key_of(Purpose::bank_page)};
  NonceLedger ledger;
  for (const NonceLedger::Verdict verdict : {fresh, reused}) {
    for (const SessionKey& key : keys) {
      CHECK(ledger.spend(key, Nonce{}) == verdict);
    }
  }
}

TEST_CASE("A rotation frees the nonces and retires the old key") {
  const SessionKey old_key = key_of(Purpose::bank_page);
  const SessionKey new_key = key_of(Purpose::bank_page, Direction::h2d, 0, 1);
  NonceLedger ledger;
  CHECK(ledger.spend(old_key, bank_nonce(3, 512, 0)) == fresh);
  CHECK(ledger.spend(old_key, bank_nonce(4, 512, 0)) == fresh);
  CHECK(ledger.spend(new_key, bank_nonce(3, 512, 0)) == fresh);
  CHECK(ledger.intervals() == 1);
  CHECK(ledger.spend(new_key, bank_nonce(3, 512, 0)) == reused);
  CHECK(ledger.spend(old_key, bank_nonce(4, 512, 0)) == too_old);
}

TEST_CASE("The ledger never passes a repeat and never calls a new nonce reused") {
  const SessionKey key = key_of(Purpose::bank_page);
  std::map<NonceLedger::Verdict, Count> verdicts;
  for (Count seed = 1; seed <= 20; ++seed) {
    Dice dice{seed};
    const Count span = dice.pick<Count>({100, 512, 5000});
    NonceLedger ledger;
    std::set<Nonce> passed;
    Count mistakes = 0;
    for (Count draw = 0; draw < 3000; ++draw) {
      const Count id = dice.below(2);
      const Nonce nonce = bank_nonce(id, 0, dice.below(span));
      const NonceLedger::Verdict verdict = ledger.spend(key, nonce);
      ++verdicts[verdict];
      // It may forget only when the nonces span more than one RV.
      const bool right = verdict == too_old ? span > pages_per_block
                                            : passed.insert(nonce).second == (verdict == fresh);
      mistakes += right ? 0 : 1;
    }
    CAPTURE(seed);
    CHECK(mistakes == 0);
  }
  CHECK(verdicts.size() == 3);
}

TEST_CASE("The ledger stays small over a long run and raises no false alarm") {
  constexpr Count ids = 3;
  constexpr Word128 first_rv = (Word128{1} << 64) - Word128{100} * pages_per_block;
  const SessionKey bank = key_of(Purpose::bank_page);
  const SessionKey counter = key_of(Purpose::page);
  Dice dice{1};
  NonceLedger ledger;
  Count count = 0xffff'0000; // both kinds of nonce carry into their next word on the way
  Count alarms = 0;
  Count most_intervals = 0;
  for (Count advances = 0; advances < 400; ++advances) {
    for (Count id = 0; id < ids; ++id) {
      // An odd step visits the pages in a scattered order, and none twice.
      const Count step = 2 * dice.below(256) + 1;
      for (Count left = dice.between(1, pages_per_block); left > 0; --left) {
        const Word128 rv = first_rv + Word128{advances} * pages_per_block;
        const Nonce nonce = bank_nonce(id, rv, left * step % pages_per_block);
        alarms += ledger.spend(bank, nonce) == fresh ? 0U : 1U;
        alarms += ledger.spend(counter, counter.nonce(++count)) == fresh ? 0U : 1U;
      }
    }
    most_intervals = std::max(most_intervals, ledger.intervals());
  }
  CHECK(alarms == 0);
  CHECK(most_intervals <= ids * pages_per_block);
  CHECK(ledger.spend(counter, counter.nonce(0xffff'0001)) == reused);
  CHECK(ledger.spend(bank, bank_nonce(0, first_rv, 0)) == too_old);
}

TEST_CASE("OpenSSL opens every message that the baseline sends") {
  check_capture({"scheme=baseline", "driver.transfer.pages_per_key=512"}, 9, 128);
}

TEST_CASE("OpenSSL opens every message that the IV Bank protects") {
  check_capture({"scheme=laegis-ifn", "gpu.iv_store.headroom=2"}, 5, 109);
}

TEST_CASE("A tampered message is captured as rejected and does not open") {
  const std::string scheme = GENERATE("baseline", "laegis-ifn");
  const std::string name = GENERATE("flip-h2d", "replay-d2h", "flip-command", "swap-fault");
  const Folder::Exit exit = Folder{}.laegis("run " + name + " --capture - --set scheme=" + scheme +
                                            " --set workload.footprint=192KiB");
  CAPTURE(scheme, name, exit.err);
  REQUIRE(exit.status == 0);
  Count rejected = 0;
  for (const Json& line : lines_of(exit.out)) {
    REQUIRE(open(line).has_value() == line.at("accepted").get<bool>());
    rejected += line.at("accepted") == false ? 1U : 0U;
  }
  CHECK(rejected == 1);
}

} // namespace laegis::test

#include "models/base/crypto/background_sha256.h"
#include "models/base/crypto/hash.h"
#include "models/base/crypto/xts.h"
#include "tests/support/oracle.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace laegis::test {
namespace {

/// One case of a CAVP response file. A bare word, such as FAIL, is a field without a value.
struct Vector {
  std::map<std::string, std::string> fields;

  Buffer bytes(const std::string& name) const {
    const std::string& hex = fields.at(name);
    Buffer decoded;
    for (std::size_t i = 0; i < hex.size(); i += 2) {
      decoded.push_back(static_cast<std::byte>(std::stoi(hex.substr(i, 2), nullptr, 16)));
    }
    return decoded;
  }
  Key key() const { return from_bytes<Key>(bytes("Key")); }
  Nonce nonce() const { return from_bytes<Nonce>(bytes("IV")); }
  bool has_tag(const Tag& whole) const { return to_hex(whole).starts_with(fields.at("Tag")); }
};

constexpr const char* vector_folder = LAEGIS_SOURCE "/../shared/data/vectors/";

bool vectors_are_missing() {
  const bool missing = !std::filesystem::exists(vector_folder);
  if (missing) {
    skip(std::string{"NIST's vectors are not in "} + vector_folder);
  }
  return missing;
}

std::vector<Vector> read_vectors(const std::string& name) {
  std::ifstream file{vector_folder + name};
  std::vector<Vector> vectors;
  for (std::string line; std::getline(file, line);) {
    std::string field;
    std::string equals;
    std::string value;
    std::istringstream{line} >> field >> equals >> value;
    if (field == "Count" || field == "COUNT") {
      vectors.emplace_back();
    }
    if (!vectors.empty()) {
      vectors.back().fields.emplace(field, value);
    }
  }
  return vectors;
}

TEST_CASE("GCM encrypts NIST's vectors") {
  if (vectors_are_missing()) {
    return;
  }
  const std::vector vectors = read_vectors("gcmEncryptExtIV256.rsp");
  REQUIRE(vectors.size() == 28);
  for (const Vector& vector : vectors) {
    CAPTURE(vector.fields.at("Key"));
    const Buffer plaintext = vector.bytes("PT");
    Buffer ciphertext(plaintext.size());
    const Tag tag =
        Gcm{vector.key()}.encrypt(vector.nonce(), vector.bytes("AAD"), plaintext, ciphertext);
    CHECK(to_hex(ciphertext) == vector.fields.at("CT"));
    CHECK(vector.has_tag(tag));
  }
}

TEST_CASE("GCM decrypts NIST's vectors and tells the forged ones apart") {
  if (vectors_are_missing()) {
    return;
  }
  int accepted = 0;
  int rejected = 0;
  for (const Vector& vector : read_vectors("gcmDecrypt256.rsp")) {
    CAPTURE(vector.fields.at("Key"));
    const Buffer ciphertext = vector.bytes("CT");
    Buffer plaintext(ciphertext.size());
    const Tag tag =
        Gcm{vector.key()}.decrypt(vector.nonce(), vector.bytes("AAD"), ciphertext, plaintext);
    if (vector.has_tag(tag)) {
      ++accepted;
      CHECK(to_hex(plaintext) == vector.fields.at("PT"));
    } else {
      ++rejected;
      CHECK(vector.fields.contains("FAIL"));
    }
  }
  CHECK(accepted == 16);
  CHECK(rejected == 16);
}

TEST_CASE("XTS encrypts and decrypts NIST's vectors for both key sizes") {
  if (vectors_are_missing()) {
    return;
  }
  const std::vector vectors = read_vectors(GENERATE("XTSGenAES128.rsp", "XTSGenAES256.rsp"));
  REQUIRE(vectors.size() == 20);
  for (const Vector& vector : vectors) {
    CAPTURE(vector.fields.at("Key"));
    const std::uint64_t tweak = std::stoull(vector.fields.at("DataUnitSeqNumber"));
    Buffer out(vector.bytes("PT").size());
    const Xts xts{vector.bytes("Key"), size_of(out)};
    xts.encrypt(tweak, vector.bytes("PT"), out);
    CHECK(to_hex(out) == vector.fields.at("CT"));
    xts.decrypt(tweak, vector.bytes("CT"), out);
    CHECK(to_hex(out) == vector.fields.at("PT"));
  }
}

TEST_CASE("GCM agrees with OpenSSL on message after message under one key") {
  const auto key = random_object<Key>(1);
  Gcm gcm{key};
  for (const Bytes size : {4_KiB, 0_B, 1_B, 15_B, 16_B, 17_B, 64_KiB}) {
    CAPTURE(size.value);
    const auto nonce = random_object<Nonce>(size.value);
    const Buffer aad = random_bytes(size % 7_B, 2);
    const Buffer plaintext = random_bytes(size, 3);
    const oracle::Sealed expected = oracle::gcm(key, nonce, aad, plaintext);

    Buffer bytes = plaintext;
    CHECK(same(gcm.encrypt(nonce, aad, bytes, bytes), expected.tag));
    CHECK(same(bytes, expected.ciphertext));
    CHECK(same(gcm.decrypt(nonce, aad, expected.ciphertext, bytes), expected.tag));
    CHECK(same(bytes, plaintext));
  }
}

TEST_CASE("Batched XTS equals OpenSSL line by line with the address as the tweak") {
  const Buffer key = random_bytes(GENERATE(32_B, 64_B), 1);
  const Buffer plaintext = random_bytes(GENERATE(64_B, 4_KiB, 8_KiB + 192_B), 2);
  constexpr std::uint64_t address = 0x7f'ffff'ffc0;
  const Xts xts{key, 64_B};

  Buffer bytes = plaintext;
  xts.encrypt(address, bytes, bytes);
  CHECK(same(bytes, oracle::xts_lines(key, address, plaintext)));
  xts.decrypt(address, bytes, bytes);
  CHECK(same(bytes, plaintext));
}

TEST_CASE("HKDF agrees with OpenSSL") {
  const Buffer secret = random_bytes(32_B, 1);
  Buffer derived(GENERATE(8U, 32U, 44U, 100U));
  hkdf(secret, "a label", derived);
  CHECK(to_hex(derived) == to_hex(oracle::hkdf(secret, "a label", derived.size())));
}

TEST_CASE("SHA-256 of abc in two parts is the digest in FIPS 180") {
  Sha256 hash;
  hash.update(bytes_of(std::array{'a', 'b'}));
  hash.update(bytes_of('c'));
  CHECK(hash.hex_digest() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("A hash on another core agrees with OpenSSL, however its batches end") {
  const Buffer message = random_bytes(GENERATE(0_B, 100_B, 1_MiB, 5_MiB + 7_B), 1);
  const std::size_t part = GENERATE(4096U, 3'000'001U);
  BackgroundSha256 hash{GENERATE(false, true)};
  for (std::size_t first = 0; first < message.size(); first += part) {
    hash.update(ByteView{message}.subspan(first, std::min(part, message.size() - first)));
  }
  Buffer digest(32);
  oracle::succeed(EVP_Digest(message.data(), message.size(), writable_octets(digest), nullptr,
                             EVP_sha256(), nullptr));
  CHECK(hash.hex_digest() == to_hex(digest));
}

TEST_CASE("A background job takes no signal, and its starter still does") {
  const auto takes_alarms = [] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, SIGVTALRM) == 0;
  };
  bool job_takes_alarms = true;
  BackgroundJob job;
  job.start([&] { job_takes_alarms = takes_alarms(); });
  CHECK(takes_alarms());
  job.finish();
  CHECK(job_takes_alarms != BackgroundJob::has_spare_core());
}

} // namespace
} // namespace laegis::test

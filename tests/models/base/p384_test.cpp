#include "models/base/crypto/p384.h"
#include "tests/support/oracle.h"

#include <openssl/ec.h>
#include <openssl/hmac.h>
#include <openssl/obj_mac.h>

namespace laegis::test {
namespace {

template <class T>
using OpenSslOwner = std::unique_ptr<T, void (*)(T*)>;

OpenSslOwner<BIGNUM> big_number(ByteView bytes) {
  return {BN_bin2bn(octets(bytes), static_cast<int>(bytes.size()), nullptr), BN_free};
}

p384::Number number_of(const BIGNUM* value) {
  p384::Number number{};
  oracle::succeed(BN_bn2binpad(value, writable_octets(number), sizeof number));
  return number;
}

p384::Number number_in_hex(const char* hex) {
  BIGNUM* value = nullptr;
  oracle::succeed(BN_hex2bn(&value, hex));
  return number_of(OpenSslOwner<BIGNUM>{value, BN_free}.get());
}

/// OpenSSL's x of `scalar` times `point`.
p384::Number x_of_product(const p384::Number& scalar, const p384::PublicKey& point) {
  const OpenSslOwner<EC_GROUP> group{EC_GROUP_new_by_curve_name(NID_secp384r1), EC_GROUP_free};
  const OpenSslOwner<EC_POINT> factor{EC_POINT_new(group.get()), EC_POINT_free};
  const OpenSslOwner<EC_POINT> product{EC_POINT_new(group.get()), EC_POINT_free};
  const OpenSslOwner<BIGNUM> x = big_number(point.x);
  oracle::succeed(EC_POINT_set_affine_coordinates(group.get(), factor.get(), x.get(),
                                                  big_number(point.y).get(), nullptr));
  oracle::succeed(EC_POINT_mul(group.get(), product.get(), nullptr, factor.get(),
                               big_number(scalar).get(), nullptr));
  oracle::succeed(
      EC_POINT_get_affine_coordinates(group.get(), product.get(), x.get(), nullptr, nullptr));
  return number_of(x.get());
}

p384::Digest openssl_hmac(ByteView key, ByteView bytes) {
  p384::Digest digest{};
  REQUIRE(HMAC(EVP_sha384(), key.data(), static_cast<int>(key.size()), octets(bytes), bytes.size(),
               writable_octets(digest), nullptr) != nullptr);
  return digest;
}

TEST_CASE("ECDSA on P-384 gives the key and the signature of RFC 6979's A.2.6") {
  const p384::PrivateKey key{number_in_hex("6b9d3dad2e1b8c1c05b19875b6659f4de23c3b667bf297ba"
                                           "9aa47740787137d896d5724e4c70a825f872c9ea60d2edf5")};
  const p384::PublicKey point = p384::public_key(key);
  CHECK(to_hex(bytes_of(point)) == "ec3a4e415b4e19a4568618029f427fa5da9a8bc4ae92e02e"
                                   "06aae5286b300c64def8f0ea9055866064a254515480bc13"
                                   "8015d9b72d7d57244ea8ef9ac0c621896708a59367f9dfb9"
                                   "f54ca84b3f1c9db1288b231c3ae0d4fe7344fd2533264720");
  constexpr std::string_view text = "sample";
  const ByteView message = std::as_bytes(std::span{text});
  const p384::Signature signature = p384::sign(key, message);
  CHECK(to_hex(bytes_of(signature)) == "94edbb92a5ecb8aad4736e56c691916b3f88140666ce9fa7"
                                       "3d64c4ea95ad133c81a648152e44acf96e36dd1e80fabe46"
                                       "99ef4aeb15f178cea1fe40db2603138f130e740a19624526"
                                       "203b6351d0a3a94fa329c145786e679e7b82c71a38628ac8");
  CHECK(p384::verify(point, message, signature));
  CHECK_FALSE(p384::verify(point, message.first(5), signature));
  CHECK_FALSE(p384::verify(point, message, {}));
  CHECK_FALSE(p384::verify({}, message, signature));
}

TEST_CASE("ECDH on P-384 agrees with OpenSSL from both ends") {
  const p384::PrivateKey a = p384::private_key(random_object<Key>(1));
  const p384::PrivateKey b = p384::private_key(random_object<Key>(2));
  REQUIRE_FALSE(same(a.scalar, b.scalar));
  const p384::Number expected = x_of_product(a.scalar, p384::public_key(b));
  CHECK(same(p384::agree(a, p384::public_key(b)).value(), expected));
  CHECK(same(p384::agree(b, p384::public_key(a)).value(), expected));
}

TEST_CASE("ECDH refuses a share that is off the curve, all zero or not reduced") {
  const p384::PrivateKey key = p384::private_key(random_object<Key>(1));
  p384::PublicKey moved = p384::public_key(key);
  moved.y.back() ^= std::byte{1};
  CHECK_FALSE(p384::agree(key, moved).has_value());
  CHECK_FALSE(p384::agree(key, {}).has_value());

  // The curve has a point with an x of 0, which the field's prime must not stand for.
  const p384::Number y = number_in_hex("c306610fb0ae5a159cf45c06069f22a6c5eb3641c602d42d"
                                       "ea2c4b4f75550793406d80d2b91ad54f9048bd487af1ade1");
  const p384::Number prime = number_in_hex("ffffffffffffffffffffffffffffffffffffffffffffffff"
                                           "fffffffffffffffeffffffff0000000000000000ffffffff");
  CHECK(p384::agree(key, {{}, y}).has_value());
  CHECK_FALSE(p384::agree(key, {prime, y}).has_value());
}

TEST_CASE("SHA-384, its HMAC and its HKDF agree with OpenSSL") {
  const Buffer secret = random_bytes(48_B, 1);
  const Buffer salt = random_bytes(48_B, 2);
  p384::Digest digest{};
  oracle::succeed(EVP_Digest(secret.data(), secret.size(), writable_octets(digest), nullptr,
                             EVP_sha384(), nullptr));
  CHECK(same(p384::sha384(secret), digest));
  CHECK(same(p384::hmac(salt, secret), openssl_hmac(salt, secret)));

  // HKDF's first block is the HMAC of the label and a 1. No salt means a digest of zeros.
  constexpr std::array block{'i', 'd', '\1'};
  p384::hkdf(secret, salt, "id", digest);
  CHECK(same(digest, openssl_hmac(openssl_hmac(salt, secret), bytes_of(block))));
  p384::hkdf(secret, {}, "id", digest);
  CHECK(same(digest, openssl_hmac(openssl_hmac(p384::Digest{}, secret), bytes_of(block))));
}

} // namespace
} // namespace laegis::test

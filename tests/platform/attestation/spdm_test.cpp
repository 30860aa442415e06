#include "firmware/attestation/spdm_requester.h"
#include "models/gpu/gsp/spdm_responder.h"
#include "platform/inject/spdm_attacker.h"
#include "tests/support/dice.h"
#include "tests/support/helpers.h"

#include <set>

namespace laegis::test::attestation {
namespace {

using spdm::Message;
/// Gets each message in turn, numbered from 0: requests are even, and responses odd.
using Meddler = std::function<void(Count number, Message&)>;

constexpr spdm::Serial serial = 1000;
constexpr Count messages = 14;

Key seed(Count number) { return random_object<Key>(number); }

const GpuVendor& vendor() {
  static const GpuVendor made{seed(0)};
  return made;
}

const GpuIdentity& genuine() {
  static const GpuIdentity issued = vendor().issue(serial);
  return issued;
}

template <class Action>
std::string cause_of(Action action) {
  const Failure failure = failure_of(action);
  CHECK(name_of(failure.status) == "integrity-failure");
  CHECK(failure.component == "attestation");
  return failure.cause;
}

struct Sides {
  SpdmResponder gpu{genuine(), true, seed(1)};
  SpdmRequester driver{vendor().verifier_view(), serial, seed(2)};

  Key attest(const Meddler& meddle = [](Count, Message&) {}) {
    Count number = 0;
    return driver.attest([&](ByteView sent) {
      Message request(sent.begin(), sent.end());
      meddle(number++, request);
      Message response = gpu.respond(request);
      meddle(number++, response);
      return response;
    });
  }
  std::string refusal(const Meddler& meddle = [](Count, Message&) {}) {
    return cause_of([&] { attest(meddle); });
  }
  std::vector<Message> record() {
    std::vector<Message> seen;
    attest([&](Count, Message& message) { seen.push_back(message); });
    return seen;
  }
};

template <class Body, class Change>
Meddler editing(Change change) {
  return [change](Count, Message& message) {
    if (std::optional body = spdm::decode<Body>(message)) {
      change(*body);
      message = spdm::encode(*body);
    }
  };
}

std::string_view reason_in(const Message& response) {
  const std::optional error = spdm::decode<spdm::Error>(response);
  return error ? spdm::describe(error->reason) : "no error";
}

/// Holds the genuine key and the session's keys, so it can sign and seal what it likes.
struct DishonestGpu {
  std::function<void(spdm::KeyExchangeResponse&)> change_exchange = [](auto&) {};
  std::function<void(spdm::Report&)> change_report = [](auto&) {};
  p384::PrivateKey report_key = genuine().key;

  SpdmResponder honest{genuine(), true, seed(1)};
  spdm::Transcript transcript{};
  std::optional<spdm::KeySchedule> schedule{};

  Key attest() {
    return Sides{}.driver.attest([&](ByteView request) {
      if (const auto sealed = spdm::decode<spdm::Sealed<spdm::GetMeasurements>>(request)) {
        return report(*sealed);
      }
      transcript.add(request);
      Message response = shake_hands(request);
      transcript.add(response);
      return response;
    });
  }

  Message shake_hands(ByteView request) {
    if (const std::optional theirs = spdm::decode<spdm::KeyExchange>(request)) {
      const spdm::Ephemeral mine{seed(3), Direction::d2h, serial, 0};
      spdm::KeyExchangeResponse body{theirs->nonce, mine.nonce, p384::public_key(mine.key),
                                     transcript.digest()};
      change_exchange(body);
      Message response = spdm::encode(spdm::sign(genuine().key, body));
      spdm::Transcript with_response = transcript;
      with_response.add(response);
      schedule.emplace(p384::agree(mine.key, theirs->share).value(), with_response);
      return response;
    }
    return schedule ? spdm::encode(
                          spdm::FinishResponse{schedule->confirmation(Direction::d2h, transcript)})
                    : honest.respond(request);
  }

  Message report(const spdm::Sealed<spdm::GetMeasurements>& request) const {
    spdm::Session session{*schedule, transcript, serial};
    spdm::Report body{session.open(request).value().nonce,
                      session.transcript(),
                      serial,
                      genuine().firmware,
                      1,
                      0};
    change_report(body);
    return spdm::encode(session.seal(spdm::sign(report_key, body)));
  }

  std::string refusal() {
    return cause_of([&] { attest(); });
  }
};

TEST_CASE("Attestation gives both sides one secret, and the GPU has it only after the last step") {
  Sides sides;
  Count seen = 0;
  const Key secret = sides.attest([&](Count number, const Message& message) {
    ++seen;
    CHECK(size_of(message) <= spdm::largest_message);
    CHECK(sides.gpu.secret().has_value() == (number == messages - 1));
  });
  CHECK(seen == messages);
  CHECK(same(sides.gpu.secret().value(), secret));
  CHECK(same(Sides{}.attest(), secret));
  CHECK(sides.driver.p384_operations() == 5);
  CHECK(sides.gpu.p384_operations() == 4);
}

TEST_CASE("Another seed, another GPU or a second attestation gives another secret") {
  const VerifierView& view = vendor().verifier_view();
  Sides twice;
  const std::set secrets{
      twice.attest(), twice.attest(), Sides{.gpu{genuine(), true, seed(3)}}.attest(),
      Sides{.driver{view, serial, seed(3)}}.attest(),
      Sides{{vendor().issue(serial + 1), true, seed(1)}, {view, serial + 1, seed(2)}}.attest()};
  CHECK(secrets.size() == 5);
}

TEST_CASE("Neither side repeats its nonce or share in a second attestation") {
  Sides sides;
  const std::vector first = sides.record();
  const std::vector second = sides.record();
  const auto request = [](const auto& all) { return *spdm::decode<spdm::KeyExchange>(all[8]); };
  const auto response = [](const auto& all) {
    return spdm::decode<spdm::Signed<spdm::KeyExchangeResponse>>(all[9])->body;
  };
  CHECK_FALSE(same(request(first).nonce, request(second).nonce));
  CHECK_FALSE(same(request(first).share.x, request(second).share.x));
  CHECK_FALSE(same(response(first).nonce, response(second).nonce));
  CHECK_FALSE(same(response(first).share.x, response(second).share.x));
}

TEST_CASE("Each attack on attestation is refused with its own cause") {
  const std::map<std::string_view, std::string_view> causes{
      {"substitute-share", "the key exchange's signature is wrong"},
      {"downgrade", "downgraded to the weak suite"},
      {"off-curve", "refused KEY_EXCHANGE: the driver's share is not a point of P-384"},
      {"replay-handshake", "answers another nonce"},
      {"replay-report", "the sealed report is of another session"},
      {"foreign-report", "the sealed report is of another GPU: serial 1001, not 1000"}};
  for (std::size_t i = 0; i < spdm_attack_names.size(); ++i) {
    const auto attack = static_cast<SpdmAttack>(i);
    // With one seed for all three, the recorded session must still be another.
    SpdmAttacker attacker{attack, vendor(), serial, seed(1)};
    Sides sides{.driver{vendor().verifier_view(), serial, seed(1)}};
    CHECK_FALSE(attacker.fired());
    const std::string cause = sides.refusal([&](Count number, Message& message) {
      number % 2 == 0 ? attacker.on_request(message) : attacker.on_response(message);
    });
    CAPTURE(name_of(attack), cause);
    CHECK(contains(cause, causes.at(name_of(attack))));
    CHECK(attacker.fired());
  }
}

TEST_CASE("Each flawed GPU fails attestation with its own cause") {
  const auto refusal = [](const GpuIdentity& identity, bool cc_on = true) {
    return Sides{.gpu{identity, cc_on, seed(1)}}.refusal();
  };
  const auto flawed = [&](IdentityKind kind) { return refusal(vendor().issue(serial, kind)); };
  CHECK(flawed(IdentityKind::unknown_root) == "the certificate comes from an unknown root");
  CHECK(flawed(IdentityKind::revoked) == "the GPU's certificate is revoked");
  CHECK(flawed(IdentityKind::modified_firmware) ==
        "the firmware's measurement differs from the reference");
  CHECK(flawed(IdentityKind::debug) == "the GPU is in debug mode");
  CHECK(refusal(genuine(), false) == "the GPU has CC off");
  CHECK(refusal(vendor().issue(7)) == "the certificate is of another GPU: serial 7, not 1000");

  GpuIdentity forged = vendor().issue(serial, IdentityKind::unknown_root);
  forged.certificate.body.issuer = genuine().certificate.body.issuer;
  CHECK(refusal(forged) == "the certificate's signature is wrong");
  forged.certificate = genuine().certificate;
  CHECK(contains(refusal(forged), "the key exchange's signature is wrong"));
}

TEST_CASE("An edit that each side would accept by itself fails the signed transcript") {
  const auto narrow = [](auto& body) { body.offered = spdm::strong_suite; };
  const auto widen = [](auto& body) { body.present |= 8U; };
  const auto swap = [](auto& body) { body.share = genuine().certificate.body.key; };
  for (const Meddler& meddle :
       {editing<spdm::NegotiateAlgorithms>(narrow), editing<spdm::Capabilities>(widen),
        editing<spdm::KeyExchange>(swap)}) {
    CHECK(contains(Sides{}.refusal(meddle), "the GPU signed another transcript"));
  }
}

TEST_CASE("A downgrade that is hidden from the driver is refused by the GPU") {
  const auto strike = [](auto& body) { body.offered = spdm::weak_suite; };
  const auto hide = [](auto& body) { body.chosen = spdm::strong_suite; };
  const std::string cause = Sides{}.refusal([&](Count number, Message& message) {
    editing<spdm::NegotiateAlgorithms>(strike)(number, message);
    editing<spdm::Algorithms>(hide)(number, message);
  });
  CHECK(cause == "the GPU refused KEY_EXCHANGE: it does not support what was asked");
}

TEST_CASE("A replayed report in this session's envelope fails its tag") {
  using SealedReport = spdm::Sealed<spdm::Signed<spdm::Report>>;
  Sides sides;
  const SealedReport old = spdm::decode<SealedReport>(sides.record().back()).value();
  const auto relabel = [&](auto& body) { body = {body.envelope, old.ciphertext, old.tag}; };
  CHECK(sides.refusal(editing<SealedReport>(relabel)) == "the sealed report's tag is wrong");
}

TEST_CASE("A report that is validly sealed is refused if stale, or of another session or GPU") {
  CHECK_NOTHROW(DishonestGpu{}.attest());
  const auto refusal = [](auto change) { return DishonestGpu{.change_report = change}.refusal(); };
  const spdm::Ephemeral other{seed(2), Direction::h2d, serial, 1};
  CHECK(refusal([&](auto& report) { report.nonce = other.report_nonce; }) ==
        "the signed report has a stale nonce");
  CHECK(refusal([](auto& report) { report.transcript = spdm::Transcript{}.digest(); }) ==
        "the signed report is of another session");
  CHECK(refusal([](auto& report) { report.serial = 7; }) ==
        "the signed report is of another GPU: serial 7, not 1000");
  CHECK(DishonestGpu{.report_key = vendor().issue(7).key}.refusal() ==
        "the report's signature is wrong");
}

TEST_CASE("A share that the GPU has signed is refused if it is off the curve") {
  const auto zero = [](auto& body) { body.share = {}; };
  CHECK(DishonestGpu{.change_exchange = zero}.refusal() ==
        "the GPU's share is not a point of P-384");
}

TEST_CASE("A flipped bit in any message of attestation is refused") {
  const std::vector honest = Sides{}.record();
  Dice dice{1};
  for (Count victim = 0; victim < messages; ++victim) {
    const Count bits = honest[victim].size() * 8;
    for (const Count bit :
         {dice.below(16), dice.between(16, 23), dice.between(16, bits - 1),
          dice.between(16, bits - 1), dice.between(16, bits - 1), bits - 1 - dice.below(8)}) {
      CAPTURE(victim, bit);
      Sides sides;
      sides.refusal([&](Count number, Message& message) {
        if (number == victim) {
          message[bit / 8] ^= std::byte{1} << (bit % 8);
        }
      });
      CHECK(sides.gpu.secret().has_value() == (victim == messages - 1));
    }
  }
}

TEST_CASE("A cut, emptied or extended message of attestation is refused") {
  const std::vector honest = Sides{}.record();
  for (Count victim = 0; victim < messages; ++victim) {
    const std::size_t whole = honest[victim].size();
    for (const std::size_t size : {std::size_t{0}, whole - 1, whole + 1}) {
      CAPTURE(victim, size);
      const std::string cause = Sides{}.refusal([&](Count number, Message& message) {
        message.resize(number == victim ? size : message.size());
      });
      CHECK(contains(cause, "malformed"));
    }
  }
}

TEST_CASE("The GPU answers a request out of order with an error, and can then start again") {
  const std::vector honest = Sides{}.record();
  Sides sides;
  for (Count number = 4; number < messages; number += 2) {
    CHECK(reason_in(sides.gpu.respond(honest[0])) == "no error");
    CHECK(reason_in(sides.gpu.respond(honest[number])) == "the request is out of order");
  }
  const Key secret = sides.attest();
  CHECK(same(sides.gpu.secret().value(), secret));
  CHECK(reason_in(sides.gpu.respond(honest[12])) == "the request is out of order");
  CHECK_FALSE(sides.gpu.secret().has_value());
}

TEST_CASE("The requests of an earlier session give the GPU no secret") {
  Sides sides;
  const std::vector earlier = sides.record();
  for (Count number = 0; number < 10; number += 2) {
    CHECK(reason_in(sides.gpu.respond(earlier[number])) == "no error");
  }
  CHECK(reason_in(sides.gpu.respond(earlier[10])) == "the driver's HMAC is wrong");
  CHECK_FALSE(sides.gpu.secret().has_value());
}

TEST_CASE("An error with an unknown reason ends attestation like any other") {
  const std::string cause = cause_of([] {
    Sides{}.driver.attest([](ByteView) { return spdm::encode(spdm::Error{spdm::Reason{0xff}}); });
  });
  CHECK(cause == "the GPU refused GET_VERSION: its reason is unknown");
}

} // namespace
} // namespace laegis::test::attestation

#include "tests/platform/peers/outcomes.h"

namespace laegis::test {
namespace {

const Sets unattested = on_gpus(2, "staged") + Sets{"workload.model=test-relay"};
const Sets attested = unattested + Sets{"attestation.model=spdm"};

/// No cipher has had a key.
void check_refused(const Sets& sets, const std::string& cause, const std::string& scenario = "") {
  const Json result = run_until("integrity-failure", sets, cause, scenario);
  CHECK(result.at("failure").at("component") == "attestation");
  CHECK(result.at("audit").at("messages") == 0);
}

TEST_CASE("Attestation changes the keys, and its time is reported apart") {
  const Json given = run_until("ok", unattested);
  const Json agreed = run_until("ok", attested);
  CHECK(agreed.at("output_sha256") == given.at("output_sha256"));
  CHECK(agreed.at("time_ns").get<double>() ==
        Approx(given.at("time_ns").get<double>()).epsilon(0.01));
  CHECK(agreed.at("figures").at("attestation_ns").get<double>() == Approx(1.16e9).epsilon(0.001));
  CHECK_FALSE(given.contains("figures"));

  const Folder folder;
  const std::string run = "run --set workload.footprint=64KiB --capture ";
  REQUIRE(folder.laegis(run + "given").status == 0);
  REQUIRE(folder.laegis(run + "agreed --set attestation.model=spdm").status == 0);
  CHECK(folder.read("given") != folder.read("agreed"));
}

TEST_CASE("A GPU that is not what it should be is refused before any key exists") {
  for (const std::string gpu : {"gpu0", "gpu1"}) {
    for (const auto& [identity, cause] : {std::pair{"unknown-root", "unknown root"},
                                          {"revoked", "revoked"},
                                          {"modified-firmware", "measurement differs"},
                                          {"debug", "debug mode"}}) {
      check_refused(attested + Sets{gpu + ".identity=" + identity}, cause);
    }
  }
  check_refused(attested + Sets{"scheme=plain"}, "CC off");
}

TEST_CASE("An attack on either GPU's handshake is refused before any key exists") {
  const Folder folder;
  for (const Count nth : {1U, 2U}) {
    for (const auto& [kind, cause] : {std::pair{"substitute-share", "signature is wrong"},
                                      {"downgrade", "downgraded"},
                                      {"off-curve", "not a point of P-384"},
                                      {"replay-handshake", "another nonce"},
                                      {"replay-report", "another"},
                                      {"foreign-report", "another"}}) {
      CAPTURE(nth, kind);
      check_refused(attested, cause, attack_in(folder, kind, "attestation", nth));
    }
  }
}

TEST_CASE("Any altered message of a handshake is refused before any key exists") {
  const Folder folder;
  const Sets one{"workload.model=test-relay", "attestation.model=spdm"};
  Count nth = 1;
  for (; run(one, attack_in(folder, "flip", "attestation", nth))["injections"][0]["fired"] == true;
       ++nth) {
    for (const char* kind : {"flip", "drop"}) {
      CAPTURE(nth, kind);
      check_refused(one, "", attack_in(folder, kind, "attestation", nth));
    }
  }
  CHECK(nth > 10); // five exchanges at least
}

} // namespace
} // namespace laegis::test

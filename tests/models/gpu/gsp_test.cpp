#include "models/gpu/gsp/gsp.h"
#include "models/gpu/key_port.h"
#include "tests/models/gpu/fakes.h"

namespace laegis::test {
namespace {

using enum Direction;

struct GspRig : Bench {
  explicit GspRig(const Settings& settings = {}) : Bench(settings) {
    keys.connect(gsp.key_requests);
  }

  /// Whether the key in use is the one that OpenSSL derives under `label`.
  bool uses(Purpose purpose, Direction direction, unsigned channel, std::string_view label) {
    return same(keys.current(purpose, direction, channel).material.key,
                oracle::hkdf(context.session_secret(), label, sizeof(Key)));
  }

  Gsp gsp{"gsp", context, 6_GiB};
  KeyPort keys;
  Commander front_end{gsp.orders};
  Tester cpu{gsp.registers};
};

TEST_CASE("The GSP says what the GPU has") {
  GspRig rig{{{"gpu.copy_engine.count", "5"}}};
  rig.run([&] {
    CHECK(rig.cpu.get(reg::confidential) == 1);
    CHECK(rig.cpu.get(reg::memory_size) == (6_GiB).value);
    CHECK(rig.cpu.get(reg::copy_engines) == 5);
  });
}

TEST_CASE("Rotating a channel's keys changes its two page keys and no other") {
  GspRig rig;
  rig.run([&] {
    CHECK(rig.uses(Purpose::page, h2d, 1, "page h2d 1 0"));
    CHECK(rig.front_end.order(cmd::RotateChannelKeys{}, 1).finished == 50us);
    CHECK(rig.uses(Purpose::page, h2d, 1, "page h2d 1 1"));
    CHECK(rig.uses(Purpose::page, d2h, 1, "page d2h 1 1"));
    CHECK(rig.uses(Purpose::page, h2d, 0, "page h2d 0 0"));
    CHECK(rig.uses(Purpose::command, h2d, 1, "command h2d 1 0"));
    CHECK(rig.uses(Purpose::bank_page, h2d, 0, "bank-page h2d 0 0"));
  });
}

TEST_CASE("Rotating the bank's keys from any channel changes its page keys and its seed") {
  GspRig rig;
  rig.run([&] {
    rig.front_end.order(cmd::RotateBankKeys{}, 0);
    rig.front_end.order(cmd::RotateBankKeys{}, 1);
    CHECK(rig.uses(Purpose::bank_page, h2d, 0, "bank-page h2d 0 2"));
    CHECK(rig.uses(Purpose::bank_page, d2h, 0, "bank-page d2h 0 2"));
    CHECK(rig.uses(Purpose::bank_seed, h2d, 0, "bank-seed h2d 0 2"));
    CHECK(rig.uses(Purpose::page, h2d, 0, "page h2d 0 0"));
    CHECK(rig.uses(Purpose::fault, d2h, 0, "fault d2h 0 0"));
  });
}

} // namespace
} // namespace laegis::test

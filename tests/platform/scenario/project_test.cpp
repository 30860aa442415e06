#include "tests/platform/runs.h"

namespace laegis::test {
namespace {

TEST_CASE("each value of a preset says whether it is published or derived or fitted or assumed") {
  for (const std::string& name : shipped_names(ShippedCategory::presets)) {
    for (const Setting& setting : load_shipped(ShippedCategory::presets, name).settings) {
      CAPTURE(setting.place);
      CHECK_FALSE(setting.basis.empty());
    }
  }
}

TEST_CASE("a preset gives every time and rate that a shipped scheme uses") {
  for (const std::string& preset : shipped_names(ShippedCategory::presets)) {
    for (const std::string& scheme : shipped_names(ShippedCategory::schemes)) {
      const Setup setup = Scenario{"", {"preset=" + preset, "scheme=" + scheme}}.resolve();
      for (const auto& [key, entry] : setup.config.entries()) {
        const Kind kind = entry.declaration->kind;
        const bool is_cost = kind == Kind::time || kind == Kind::rate || kind == Kind::cycles ||
                             kind == Kind::frequency;
        const bool steers_the_run =
            key == "quantum" || key.ends_with("watchdog") || key.ends_with("head_start");
        CAPTURE(preset, scheme, key);
        CHECK((!is_cost || steers_the_run || entry.source.layer != Layer::fallback));
      }
    }
  }
}

TEST_CASE("every shipped scenario resolves and has a description") {
  for (const std::string& name : shipped_names(ShippedCategory::scenarios)) {
    CAPTURE(name);
    CHECK_NOTHROW(Scenario{name}.resolve());
    CHECK_FALSE(load_shipped(ShippedCategory::scenarios, name).description.empty());
  }
}

} // namespace
} // namespace laegis::test

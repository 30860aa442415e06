#include "models/base/config/seam.h"
#include "models/sim/context.h"
#include "tests/support/helpers.h"

#include <set>

namespace laegis::test::scopes {
namespace {

struct Filter {
  virtual ~Filter() = default;
};
const Seam<Filter> filter_seam{every_model, "card.filter", "none", "A seam for this test."};
const Model sieve = filter_seam.model("sieve");
const Registered no_filter = filter_seam.add<Filter>(filter_seam.model("none"), "It has no keys.");
const Registered sieve_filter = filter_seam.add<Filter>(sieve, "It has a key.");
const Param<Count> mesh{sieve, "card.filter.mesh", "3", {"1", "9"}, "Of one model."};
const Param<Count> units{every_model, "card.units", "1", {"1", "9"}, "In the kind's table."};
const Param<Count> width{every_model, "bus.width", "1", {"1", "9"}, "In another of its tables."};

Instance card(unsigned index) { return {"card", index, {"bus"}}; }
Instance guest(unsigned index) { return {"guest", index, {"card", "bus"}}; }

Config with(std::vector<Setting> settings) {
  for (Setting& setting : settings) {
    setting.place = "--set";
  }
  return Config::with_instances(settings, {card(0), card(1), card(2), guest(0), guest(1)});
}

TEST_CASE("an instance's parameter falls back to the plain key") {
  const Config config = with(
      {{"card1.units", "5"}, {"card.units", "2"}, {"card0.units", "3"}, {"card2.bus.width", "7"}});
  CHECK(config[units] == 2);
  CHECK(config.of(card(0))[units] == 3);
  CHECK(config.of(card(1))[units] == 5);
  CHECK(config.of(card(2))[units] == 2);
  CHECK(config.of(card(1))[width] == 1);
  CHECK(config.of(card(2))[width] == 7);
}

TEST_CASE("an instance chooses its own models") {
  const Config config = with({{"card.filter.model", "sieve"},
                              {"card.filter.mesh", "4"},
                              {"card1.filter.model", "none"},
                              {"card2.filter.mesh", "8"}});
  CHECK(config.of(card(0))[mesh] == 4);
  CHECK_FALSE(config.of(card(1)).entries().contains(mesh.key()));
  CHECK(config.of(card(2))[mesh] == 8);
}

TEST_CASE("a mistake in an instance's setting is named as it was typed") {
  const auto refusal = [](const std::string& key, const std::string& text) {
    return message_of<InputError>([&] { with({{key, text}}); });
  };
  CHECK(refusal("card1.units", "10").starts_with("--set: card1.units: "));
  CHECK(contains(refusal("card1.unit", "2"), "card1.unit: unknown key"));
  CHECK(contains(refusal("card3.units", "2"), "card3.units: unknown key"));
  CHECK(contains(refusal("card1", "2"), "card1: unknown key"));
  CHECK(contains(refusal("card1.seed", "2"), "card1 has no seed of its own"));
  CHECK(contains(refusal("card1.filter.mesh", "2"), "which has no such key"));
  CHECK(contains(refusal("guest1.card1.unit", "2"), "guest1.card1.unit: unknown key"));
  CHECK(contains(message_of<InputError>([] {
                   with({{"card1.units", "2"}}).of(card(1)).refuse(units.key(), "is even");
                 }),
                 "card1.units: is even"));
}

TEST_CASE("the first instance is indistinguishable from the run") {
  Context run{Config{}};
  Context first{run, card(0)};
  CHECK(&first.stats.counter("card.hits") == &run.stats.counter("card.hits"));
  Count heard = 0;
  first.probes.batch.listen([&](const BatchRecord& batch) { heard = batch.faults; });
  run.probes.batch({.faults = 7});
  CHECK(heard == 7);
  CHECK(first.session_secret() == run.session_secret());
  CHECK(first.random("dice").word(0) == run.random("dice").word(0));
}

TEST_CASE("scopes nest") {
  Context run{with({{"guest1.card1.units", "6"}, {"card1.units", "5"}, {"guest1.bus.width", "4"}})};
  Context tenant{run, guest(1)};
  Context inner{tenant, card(1)};
  Context outer{run, card(1)};
  CHECK(inner.config[units] == 6);
  CHECK(inner.config[width] == 4);
  CHECK(outer.config[units] == 5);
  CHECK(outer.config[width] == 1);

  inner.stats.counter("card.hits") = 2;
  inner.stats.gauge("bus.depth", [] { return 3; });
  CHECK(run.stats.run_total("guest1.card1.hits") == 2);
  CHECK(run.stats.run_total("guest1.card1.bus.depth") == 3);
  CHECK(inner.stats.run_total("card.hits") == 2);
  CHECK(outer.stats.run_total("card.hits") == 0);

  CHECK_FALSE(inner.probes.span.has_listeners());
  std::vector<std::string_view> tracks;
  for (Context* scope : {&run, &inner, &outer}) {
    scope->probes.span.listen([&](const Span& span) { tracks.push_back(span.track); });
  }
  inner.probes.span({"card.kernels", "a", {}, {}});
  CHECK(tracks == std::vector<std::string_view>{"card.kernels", "guest1.card1.kernels"});

  CHECK(std::set{run.session_secret(), tenant.session_secret(), inner.session_secret(),
                 outer.session_secret()}
            .size() == 4);
  CHECK(inner.random("dice").word(0) != outer.random("dice").word(0));
  CHECK(inner.memory_key(1) == run.memory_key(1));
  CHECK(&inner.progress == &run.progress);
}

} // namespace
} // namespace laegis::test::scopes

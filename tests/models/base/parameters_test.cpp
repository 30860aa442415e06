#include "models/base/config/seam.h"
#include "tests/support/helpers.h"

namespace laegis::test {
namespace {

struct Spelling {
  Kind kind;
  std::string typed;
  std::uint64_t number;
  std::string printed;
};

TEST_CASE("A value is read in any reasonable spelling and printed in one") {
  const std::vector<Spelling> spellings{{Kind::size, "64MiB", 64 << 20, "64MiB"},
                                        {Kind::size, "64 MiB", 64 << 20, "64MiB"},
                                        {Kind::size, "64mib", 64 << 20, "64MiB"},
                                        {Kind::size, " 65536 KiB\t", 64 << 20, "64MiB"},
                                        {Kind::size, "1.5GiB", 1536 << 20, "1536MiB"},
                                        {Kind::size, "1kB", 1000, "1000B"},
                                        {Kind::size, "0GiB", 0, "0B"},
                                        {Kind::time, "2.98us", 2'980'000, "2.98us"},
                                        {Kind::time, "2\u00b5s", 2'000'000, "2us"},
                                        {Kind::time, "2 \u03bcs", 2'000'000, "2us"},
                                        {Kind::time, "2e3ns", 2'000'000, "2us"},
                                        {Kind::time, ".5ms", 500'000'000, "500us"},
                                        {Kind::rate, "64GB/s", 64'000'000'000, "64GB/s"},
                                        {Kind::rate, "1KiB/s", 1024, "1.024kB/s"},
                                        {Kind::frequency, "2100 mhz", 2'100'000'000, "2.1GHz"},
                                        {Kind::cycles, "40cycles", 40, "40cycles"},
                                        {Kind::cycles, "1 cycle", 1, "1cycles"},
                                        {Kind::count, " 0128 ", 128, "128"},
                                        {Kind::flag, "True", 1, "true"},
                                        {Kind::flag, "false", 0, "false"},
                                        {Kind::size_or_share, "80 %", 800'000, "80%"},
                                        {Kind::size_or_share, "8MiB", 8 << 20, "8MiB"},
                                        {Kind::choice, " Tree", 0, "tree"}};
  for (const Spelling& spelling : spellings) {
    CAPTURE(spelling.typed);
    const Value value = parse_value(spelling.kind, spelling.typed);
    CHECK(value.number == spelling.number);
    CHECK(value.text == spelling.printed);
    CHECK(value.is_share == spelling.printed.ends_with('%'));
  }
}

struct Mistake {
  Kind kind;
  std::string typed;
  std::string cause;
};

TEST_CASE("A wrong value is refused with its cause") {
  const std::vector<Mistake> mistakes{{Kind::size, "64", "needs a unit: B, KiB, MiB"},
                                      {Kind::size, "64us", "wrong unit"},
                                      {Kind::size, "80%", "wrong unit"},
                                      {Kind::size, "", "not a number"},
                                      {Kind::size, "MiB", "not a number"},
                                      {Kind::size, "1,5GiB", "comma"},
                                      {Kind::size, "-1MiB", "negative"},
                                      {Kind::size, "99999999TiB", "too large"},
                                      {Kind::time, "nan us", "not a number"},
                                      {Kind::time, "inf us", "too large"},
                                      {Kind::time, "1e999s", "too large"},
                                      {Kind::time, "40cycles", "wrong unit"},
                                      {Kind::rate, "64Gb/s", "reads as bits"},
                                      {Kind::rate, "64GB", "wrong unit"},
                                      {Kind::count, "1.5", "not a whole number"},
                                      {Kind::count, "12 pages", "not a whole number"},
                                      {Kind::count, "-3", "negative"},
                                      {Kind::count, "99999999999999999999", "too large"},
                                      {Kind::flag, "yes", "neither true nor false"}};
  for (const Mistake& mistake : mistakes) {
    const std::string message =
        message_of<InputError>([&] { parse_value(mistake.kind, mistake.typed); });
    CAPTURE(message);
    CHECK(contains(message, "'" + mistake.typed + "'"));
    CHECK(contains(message, mistake.cause));
  }
}

TEST_CASE("A printed size or time reads back as the same number") {
  std::mt19937_64 random{1};
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t number = (random() % 1'000'000'000'000'000) >> (random() % 50);
    REQUIRE(parse_value(Kind::size, to_text(Bytes{number})).number == number);
    REQUIRE(parse_value(Kind::time, to_text(Time{number})).number == number);
  }
}

struct Brewer {
  virtual ~Brewer() = default;
  virtual std::string drink() const = 0;
};
struct Kettle : Brewer {
  std::string drink() const override { return "tea"; }
};
struct Press : Brewer {
  std::string drink() const override { return "coffee"; }
};

const Seam<Brewer> brewer_seam{every_model, "brewer", "kettle", "A seam for these tests."};
const Model kettle = brewer_seam.model("kettle");
const Model press = brewer_seam.model("press");
const Registered kettle_added = brewer_seam.add<Kettle>(kettle, "Makes tea.");
const Registered press_added = brewer_seam.add<Press>(press, "Makes coffee.");
const Param<Count> cups{every_model, "brewer.cups", "2", {"1", "8"}, "Of every model."};
const Param<SizeOrShare> fill{every_model, "brewer.fill", "50%", {"1KiB", "1MiB"}, "Likewise."};
const Param<Time> boil{kettle, "brewer.boil", "3s", {"1s", "9s"}, "Of the kettle."};
const Param<Time> steep{press, "brewer.steep", "4s", {"1s", "9s"}, "Of the press."};

std::string refusal_of(const std::vector<Setting>& settings) {
  return message_of<InputError>([&] { return Config{settings}; });
}

TEST_CASE("A parameter has its default until it is set and then the last setting wins") {
  CHECK(Config{}[cups] == 2);
  const Config config{{{"brewer.cups", "3", "preset.toml:1", Layer::preset},
                       {"brewer.cups", "5", "mine.toml:7", Layer::file}}};
  CHECK(config[cups] == 5);
  CHECK(config[boil] == 3s);
  CHECK(message_of<InputError>([&] { config.refuse(cups.key(), "is odd"); }) ==
        "mine.toml:7: brewer.cups: is odd");
}

TEST_CASE("A share is of a whole that its user gives and a size is not") {
  CHECK(Config{}[fill].of(8_MiB) == 4_MiB);
  CHECK(Config{{{"brewer.fill", "64KiB"}}}[fill].of(8_MiB) == 64_KiB);
}

TEST_CASE("A seam makes the chosen model and brings in its parameters only") {
  CHECK(brewer_seam.make(Config{})->drink() == "tea");
  const Config config{{{"brewer.steep", "6s"}, {"brewer.model", "Press"}}};
  CHECK(brewer_seam.make(config)->drink() == "coffee");
  CHECK(config[steep] == 6s);
  CHECK_THROWS_AS(config[boil], std::logic_error);
}

TEST_CASE("An unknown key or model is refused with its place and the nearest name") {
  CHECK(refusal_of({{"brewer.cpus", "3", "mine.toml:4"}}) ==
        "mine.toml:4: brewer.cpus: unknown key; did you mean 'brewer.cups'?");
  CHECK(contains(refusal_of({{"cups", "3"}}), "did you mean 'brewer.cups'?"));
  CHECK(contains(refusal_of({{"brewer", "press"}}), "did you mean 'brewer.model'?"));
  CHECK(contains(refusal_of({{"brewer.model", "pres"}}), "did you mean 'press'?"));
}

TEST_CASE("A range includes both its ends and nothing beyond") {
  CHECK(Config{{{"brewer.cups", "1"}}}[cups] == 1);
  CHECK(Config{{{"brewer.cups", "8"}}}[cups] == 8);
  CHECK(contains(refusal_of({{"brewer.cups", "0"}}), "outside the range 1 to 8"));
  CHECK(contains(refusal_of({{"brewer.cups", "9"}}), "outside the range 1 to 8"));
  CHECK(contains(refusal_of({{"brewer.fill", "0%"}}), "outside the range"));
}

TEST_CASE("A wrong setting is refused even where a later one overrides it") {
  CHECK(contains(refusal_of({{"brewer.cups", "many"}, {"brewer.cups", "3"}}), "whole number"));
  CHECK(contains(refusal_of({{"brewer.cups", "3", "", Layer::file, true}}), "without quotes"));
}

TEST_CASE("A key of a model that is not chosen") {
  const Setting choose_press{"brewer.model", "press", "--set"};
  SECTION("is dropped with a note when a later layer changes the model") {
    const Config config{{{"brewer.boil", "5s", "mine.toml:2", Layer::file}, choose_press}};
    REQUIRE(config.notes().size() == 1);
    CHECK(contains(config.notes()[0], "mine.toml:2: brewer.boil is dropped"));
    CHECK_FALSE(config.entries().contains("brewer.boil"));
  }
  SECTION("is dropped with a note when the scheme chose the model") {
    const Config config{{{"brewer.model", "press", "", Layer::scheme}, {"brewer.boil", "5s"}}};
    CHECK(config.notes().size() == 1);
  }
  SECTION("is dropped in silence from a preset") {
    CHECK(Config{{{"brewer.boil", "5s", "", Layer::preset}, choose_press}}.notes().empty());
  }
  SECTION("is refused beside the choice of that model") {
    CHECK(contains(refusal_of({choose_press, {"brewer.boil", "5s"}}), "belongs to 'kettle'"));
  }
}

} // namespace
} // namespace laegis::test

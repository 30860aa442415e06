#include "models/tlm/occupancy.h"
#include "tests/models/bench.h"

namespace laegis::test {
namespace {

TEST_CASE("Requests that overlap take turns") {
  Time busy{};
  Occupancy calendar{busy};
  CHECK(calendar.book(0ns, 10ns) == 10ns);
  CHECK(calendar.book(4ns, 10ns) == 20ns);
  CHECK(calendar.book(50ns, 10ns) == 60ns);
  CHECK(busy == 30ns);
}

TEST_CASE("A request booked out of order uses the gaps before later work") {
  Time busy{};
  Occupancy calendar{busy};
  calendar.book(100ns, 10ns);
  CHECK(calendar.book(0ns, 10ns) == 10ns);
  CHECK(calendar.book(95ns, 5ns) == 100ns);
  CHECK(calendar.book(90ns, 8ns) == 113ns);
}

TEST_CASE("A calendar agrees with one that keeps every nanosecond while time passes") {
  Bench bench;
  bench.run([] {
    std::mt19937_64 random{1};
    Time busy{};
    Occupancy calendar{busy};
    std::vector<bool> taken(200'000);
    int disagreements = 0;
    for (int request = 0; request < 10'000; ++request) {
      catch_up_to(global_time() + times(1ns, random() % 14));
      const Count earliest = whole_ns(global_time()) + random() % 1000;
      const Count duration = 1 + random() % 10;
      Count end = earliest;
      for (Count left = duration; left > 0; ++end) {
        left -= taken.at(end) ? 0U : 1U;
        taken.at(end) = true;
      }
      const Time booked = calendar.book(times(1ns, earliest), times(1ns, duration));
      disagreements += booked == times(1ns, end) ? 0 : 1;
    }
    CHECK(disagreements == 0);
  });
}

TEST_CASE("Two decoupled initiators at a tenth of the load each do not slow each other") {
  Bench bench;
  Time busy{};
  Occupancy resource{busy};
  for (const Time start : {0ns, 50ns}) {
    bench.spawn([&resource, start] {
      LocalClock clock;
      clock.advance_to(start);
      for (int request = 0; request < 1000; ++request) {
        clock.advance_to(resource.book(clock.time(), 10ns) + 90ns);
      }
      CHECK(clock.time() - start == 100us);
    });
  }
  bench.run();
}

TEST_CASE("A local clock runs ahead by less than a quantum and never backwards") {
  Bench bench;
  bench.run([] {
    LocalClock clock;
    clock.advance_to(4us);
    clock.advance_to(1us);
    CHECK(clock.time() == 4us);
    CHECK(global_time() == 0us);
    clock.advance_to(6us);
    CHECK(global_time() == 6us);
    catch_up_to(20us);
    CHECK(clock.time() == 20us);
  });
}

TEST_CASE("A thread that is alone has all the time that there is") {
  Bench bench;
  bench.run([] {
    catch_up_to(1us);
    CHECK(time_to_pending_activity() == Time::max());
    sc_core::sc_event later;
    later.notify(to_sc(3us));
    CHECK(time_to_pending_activity() == 3us);
  });
}

} // namespace
} // namespace laegis::test

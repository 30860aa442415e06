#include "platform/record/waveform/vcd_writer.h"
#include "tests/platform/runs.h"

#include <random>
#include <sstream>

namespace laegis::test {
namespace {

/// A signal's values, by the picosecond from which each holds.
using Signal = std::map<Count, Count>;

std::map<std::string, Signal> read_vcd(const std::string& text) {
  std::istringstream in{text};
  std::map<std::string, std::string> names;
  std::string scope;
  for (std::string word; in >> word && word != "$enddefinitions";) {
    if (std::string kind, width, code, name; word == "$scope" && in >> kind >> name) {
      scope += name == "laegis" ? "" : name + ".";
    } else if (word == "$upscope" && !scope.empty()) {
      scope.erase(scope.rfind('.', scope.size() - 2) + 1);
    } else if (word == "$var" && in >> kind >> width >> code >> name) {
      names[code] = scope + name;
    }
  }
  std::map<std::string, Signal> signals;
  Count now = 0;
  bool in_order = true;
  for (std::string word; in >> word;) {
    if (word[0] == '#') {
      const Count before = std::exchange(now, std::stoull(word.substr(1)));
      in_order = in_order && (now > before || now == 0);
    } else if (std::string code; word[0] == 'b' && in >> code) {
      signals[names.at(code)][now] = std::stoull(word.substr(1), nullptr, 2);
    } else if (word[0] != '$') {
      signals[names.at(word.substr(1))][now] = word[0] == '1' ? 1 : 0;
    }
  }
  CHECK(in_order);
  return signals;
}

/// How long a signal is not 0 while `window` is not.
double high_ns(const Signal& signal, const Signal& window) {
  const Count from = std::next(window.begin())->first;
  const Count to = window.rbegin()->first;
  Count total = 0;
  for (auto change = signal.begin(); change != signal.end(); ++change) {
    const Count until = std::next(change) == signal.end() ? to : std::next(change)->first;
    if (change->second != 0) {
      total += std::clamp(until, from, to) - std::clamp(change->first, from, to);
    }
  }
  return static_cast<double>(total) / 1000;
}

Count total_rise(const Signal& signal) {
  Count total = 0;
  Count last = 0;
  for (const auto& [time, value] : signal) {
    total += value - std::min(value, last);
    last = value;
  }
  return total;
}

TEST_CASE("the waveform agrees with the counters") {
  const Folder folder;
  REQUIRE(folder
              .laegis("run --set workload.model=triad --set workload.footprint=6MiB --vcd v.vcd "
                      "--json r.json")
              .status == 0);
  const Json result = Json::parse(folder.read("r.json"));
  const auto signals = read_vcd(folder.read("v.vcd"));
  const Signal& measured = signals.at("measured");

  CHECK(high_ns(measured, measured) == Approx(result["time_ns"].get<double>()).margin(1));
  const std::map<std::string, std::string> timers{{"driver.fetch", "driver.phase.fetch_ns"},
                                                  {"driver.transfer", "driver.phase.transfer_ns"},
                                                  {"helper0.busy", "driver.helper.busy_ns"},
                                                  {"pcie.h2d.busy", "pcie.h2d.busy_ns"},
                                                  {"pcie.d2h.busy", "pcie.d2h.busy_ns"}};
  for (const auto& [signal, timer] : timers) {
    CAPTURE(signal);
    CHECK(high_ns(signals.at(signal), measured) ==
          Approx(static_cast<double>(counter(result, timer))).epsilon(0.005));
  }
  CHECK(high_ns(signals.at("gpu.sm.busy"), measured) ==
        Approx(result["breakdown_ns"]["kernel"].get<double>()).margin(2));
  CHECK(high_ns(signals.at("driver.phase"), measured) ==
        high_ns(signals.at("driver.busy"), measured));

  CHECK(total_rise(signals.at("cpu.interrupts.fault")) == counter(result, "driver.batches"));
  CHECK(total_rise(signals.at("gpu.fault_buffer.entries")) ==
        counter(result, "gpu.fault_buffer.faults"));
  CHECK(total_rise(signals.at("driver.staged_pages")) == counter(result, "driver.preencrypted"));
  CHECK(total_rise(signals.at("gpu.channel0.pushes")) ==
        total_rise(signals.at("cpu.interrupts.channel0")));
  CHECK(signals.at("gpu.channel0.pushes").rbegin()->second == 0);
}

TEST_CASE("a failed run's waveform ends with what was left undone") {
  const Folder folder;
  REQUIRE(folder.laegis("run flip-h2d --set expect=ok --vcd v.vcd").status == 1);
  const auto signals = read_vcd(folder.read("v.vcd"));
  CHECK(signals.at("gpu.sm.stalled_blocks").rbegin()->second > 0);
  CHECK(signals.at("driver.phase").rbegin()->second != 0);
  CHECK(signals.at("cpu.threads.application").rbegin()->second == 0);
}

TEST_CASE("stretches that come late or overlap are drawn where they lie") {
  VcdWriter vcd;
  const VcdWriter::Signal busy = vcd.signal("my unit.2nd.busy");
  vcd.set(vcd.signal("depth"), Time{50}, 5);
  vcd.set(vcd.signal("depth"), Time{40}, 2);
  for (const auto& [from, to] : {std::pair{70, 80}, {10, 30}, {90, 95}, {20, 40}, {40, 45}}) {
    vcd.cover(busy, Time{from}, Time{to});
  }
  std::ostringstream out;
  vcd.write(out, Time{100});
  const auto signals = read_vcd(out.str());
  CHECK(signals.at("my_unit._2nd.busy") ==
        Signal{{0, 0}, {10, 1}, {45, 0}, {70, 1}, {80, 0}, {90, 1}, {95, 0}});
  CHECK(signals.at("depth") == Signal{{0, 0}, {50, 2}});
  CHECK(out.str().ends_with("#100\n"));
}

TEST_CASE("changes that outgrow memory are merged in a stable order") {
  using Pairs = std::vector<std::pair<Time::rep, Count>>;
  for (const Count total : {0U, 7U, 64U, 1000U}) {
    ChangeSorter sorter{16};
    std::mt19937 random{1};
    Pairs expected;
    for (Count i = 0; i < total; ++i) {
      const Time time{static_cast<Time::rep>(random() % 50)};
      sorter.add({time, i, 0, SignalChange::Kind::set});
      expected.emplace_back(time.count(), i);
    }
    std::ranges::sort(expected);
    Pairs sorted;
    sorter.drain([&](const SignalChange& change) {
      sorted.emplace_back(change.time.count(), change.value);
    });
    CHECK(sorted == expected);
  }
}

} // namespace
} // namespace laegis::test

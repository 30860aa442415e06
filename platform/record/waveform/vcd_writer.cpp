#include "platform/record/waveform/vcd_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ostream>
#include <utility>

namespace laegis {
namespace {

/// The scopes and then the name, each a Verilog identifier.
std::vector<std::string> path_of(std::string_view name) {
  std::vector<std::string> path(1);
  for (const char letter : name) {
    if (letter == '.') {
      path.emplace_back();
    } else {
      path.back() += std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
    }
  }
  for (std::string& part : path) {
    if (part.empty() || std::isdigit(static_cast<unsigned char>(part.front())) != 0) {
      part.insert(0, 1, '_');
    }
  }
  return path;
}

std::string code_of(VcdWriter::Signal signal) {
  constexpr unsigned letters = 26;
  std::string code;
  do {
    code += static_cast<char>('A' + signal % letters);
    signal /= letters;
  } while (signal != 0);
  return code;
}

} // namespace

VcdWriter::Signal VcdWriter::signal(std::string_view name) {
  auto found = by_given_name_.find(name);
  if (found == by_given_name_.end()) {
    const auto next = static_cast<Signal>(by_path_.size());
    found =
        by_given_name_.emplace(name, by_path_.try_emplace(path_of(name), next).first->second).first;
    states_.resize(by_path_.size());
  }
  return found->second;
}

void VcdWriter::set(Signal signal, Time time, Count value) {
  State& state = states_[signal];
  if (std::exchange(state.last_value, value) != value) {
    state.last_time = std::max(state.last_time, time);
    state.greatest = std::max(state.greatest, value);
    changes_.add({state.last_time, value, signal, SignalChange::Kind::set});
  }
}

void VcdWriter::cover(Signal signal, Time from, Time to) {
  State& state = states_[signal];
  from = std::max(from, Time{});
  if (from >= to) {
    return;
  }
  if (from > state.to || to < state.from) {
    close_stretch(signal);
    state.from = from;
    state.to = to;
  }
  state.from = std::min(state.from, from);
  state.to = std::max(state.to, to);
}

void VcdWriter::close_stretch(Signal signal) {
  if (const State& state = states_[signal]; state.from < state.to) {
    changes_.add({state.from, 1, signal, SignalChange::Kind::rise});
    changes_.add({state.to, 1, signal, SignalChange::Kind::fall});
  }
}

void VcdWriter::write(std::ostream& out, Time end) {
  write_header(out);
  out << "#0\n$dumpvars\n";
  for (Signal signal = 0; signal < states_.size(); ++signal) {
    close_stretch(signal);
    write_value(out, signal, 0);
  }
  out << "$end\n";
  write_changes(out, end);
}

void VcdWriter::write_header(std::ostream& out) const {
  out << "$version laegis $end\n$timescale 1ps $end\n$scope module laegis $end\n";
  std::vector<std::string> open;
  for (const auto& [path, signal] : by_path_) {
    const auto shared =
        std::mismatch(open.begin(), open.end(), path.begin(), path.end() - 1).first - open.begin();
    for (; std::ssize(open) > shared; open.pop_back()) {
      out << "$upscope $end\n";
    }
    while (open.size() + 1 < path.size()) {
      out << "$scope module " << open.emplace_back(path[open.size()]) << " $end\n";
    }
    out << fmt::format("$var wire {} {} {} $end\n", std::bit_width(states_[signal].greatest),
                       code_of(signal), path.back());
  }
  for (std::size_t scope = 0; scope <= open.size(); ++scope) {
    out << "$upscope $end\n";
  }
  out << "$enddefinitions $end\n";
}

void VcdWriter::write_changes(std::ostream& out, Time end) {
  struct Level {
    Count value = 0;
    Count stretches = 0;
    Count written = 0;
  };
  std::vector<Level> levels(states_.size());
  std::vector<Signal> touched;
  Time now{};
  Time stamped{};
  const auto stamp = [&](Time time) {
    if (time > stamped) {
      stamped = time;
      out << '#' << time.count() << '\n';
    }
  };
  // Only what a signal comes to at each time is written.
  const auto settle = [&] {
    for (const Signal signal : touched) {
      Level& level = levels[signal];
      const Count value = level.stretches > 0 ? 1 : level.value;
      if (std::exchange(level.written, value) != value) {
        stamp(now);
        write_value(out, signal, value);
      }
    }
    touched.clear();
  };
  changes_.drain([&](const SignalChange& change) {
    if (change.time != now) {
      settle();
      now = change.time;
    }
    Level& level = levels[change.signal];
    switch (change.kind) {
    case SignalChange::Kind::set: level.value = change.value; break;
    case SignalChange::Kind::rise: level.stretches += change.value; break;
    case SignalChange::Kind::fall: level.stretches -= change.value; break;
    }
    touched.push_back(change.signal);
  });
  settle();
  stamp(end);
}

void VcdWriter::write_value(std::ostream& out, Signal signal, Count value) const {
  out << (states_[signal].greatest == 1 ? fmt::format("{}{}\n", value, code_of(signal))
                                        : fmt::format("b{:b} {}\n", value, code_of(signal)));
}

} // namespace laegis

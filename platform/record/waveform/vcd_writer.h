#pragma once

#include "platform/record/waveform/change_sorter.h"

#include <map>
#include <string>

namespace laegis {

/// A value change dump of signals that appear as they are first used, and whose changes come in
/// any order. A VCD starts by declaring every signal, so nothing is written before `write`.
class VcdWriter {
public:
  using Signal = std::uint32_t;

  /// Dots in the name make scopes. A signal starts at 0, and is as wide as its greatest value.
  Signal signal(std::string_view name);

  /// Values count in the order given: one that is dated before the last takes the last's time.
  void set(Signal signal, Time time, Count value);
  /// The signal is 1 wherever one of its stretches lies.
  void cover(Signal signal, Time from, Time to);

  void write(std::ostream& out, Time end);

private:
  struct State {
    Count greatest = 1;
    Count last_value = 0;
    Time last_time{};
    Time from{}; // the latest stretch, which may still grow
    Time to{};
  };

  void close_stretch(Signal signal);
  void write_header(std::ostream& out) const;
  void write_changes(std::ostream& out, Time end);
  void write_value(std::ostream& out, Signal signal, Count value) const;

  std::map<std::string, Signal, std::less<>> by_given_name_;
  std::map<std::vector<std::string>, Signal> by_path_;
  std::vector<State> states_;
  ChangeSorter changes_;
};

} // namespace laegis

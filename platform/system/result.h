#pragma once

#include "platform/io/json.h"
#include "platform/scenario/release.h"
#include "platform/scenario/scenario.h"

#include <iosfwd>
#include <optional>

namespace laegis {

class LogFilter;

/// Where a run streams what it records. Null is off.
struct Recordings {
  std::ostream* trace = nullptr;
  std::ostream* batches = nullptr;
  std::ostream* capture = nullptr;
  std::ostream* vcd = nullptr;
  std::ostream* dump = nullptr;
  std::optional<Time> dump_at{};
  const LogFilter* log = nullptr; // to standard error
  bool progress = false;
  bool warnings = false; // to standard error, as they arise
};

/// Builds the machine, runs it and returns the result. A process can do so once.
Json run_in_this_process(const Setup& setup, const Recordings& recordings = {});
/// The same in a child process, which can be done any number of times.
Json run_in_child_process(const Setup& setup, bool interactive = false);

/// A result's `inputs`: the files besides the scenario that decide a run.
Json inputs_json(const std::vector<Path>& traces = {});

/// No output may replace what a run has read, though only the run knew of it.
void guard_inputs_of(const Json& result);

/// The status is the one expected, and every injection fired.
bool ended_as_expected(const Json& result);

/// Each field in which `again` differs from `earlier`, other than the program's version and the
/// warnings, which may speak of how a value was set.
std::vector<std::string> differences(const Json& earlier, const Json& again);

} // namespace laegis

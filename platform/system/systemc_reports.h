#pragma once

#include "models/sim/warnings.h"

namespace laegis {

/// Has SystemC's notes and warnings go to standard error, not to standard output. Only the first
/// few of each type are shown. A user's own `sc_main` keeps its handler.
void show_systemc_reports();

/// For as long as it lives, the warnings among them are a run's.
class ReportsAsWarnings {
public:
  explicit ReportsAsWarnings(Warnings& warnings);
  ReportsAsWarnings(const ReportsAsWarnings&) = delete;
  ReportsAsWarnings& operator=(const ReportsAsWarnings&) = delete;
  ~ReportsAsWarnings();
};

/// For a process that only tries out a run, which will make the same reports.
void silence_systemc_reports();

} // namespace laegis

#pragma once

#include "platform/audit/auditor.h"
#include "platform/inject/injector.h"
#include "platform/record/copy_launch_breakdown.h"
#include "platform/record/timeline.h"
#include "platform/record/trace_writer.h"
#include "platform/system/parameter_files.h"
#include "platform/system/rehearsal.h"
#include "platform/system/result.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"
#include "platform/system/systemc_reports.h"

namespace laegis {

class EventLog;
class StateDump;
class Waveform;

/// One run: the machine, with its monitors listening. A process has at most one.
class Run {
public:
  explicit Run(Setup setup, const Recordings& recordings = {});
  ~Run();

  Context& context() { return context_; }
  System& system() { return system_; }

  Outcome simulate();
  Json result(const Outcome& outcome);

private:
  Setup setup_;
  Recordings recordings_;
  ParameterFiles files_{setup_.config};
  Context context_;
  ReportsAsWarnings reports_{context_.warnings};
  TenantWorkloads workloads_;
  std::unique_ptr<Injector> injector_; // null without injections
  System system_;
  TraceWriter trace_;
  Timeline timeline_;
  CopyLaunchBreakdown copy_launch_{context_};
  std::unique_ptr<EventLog> log_; // these three are null unless asked for
  std::unique_ptr<Waveform> waveform_;
  std::unique_ptr<StateDump> dump_;
  Auditor auditor_; // listens last, because it ends a run by throwing
};

} // namespace laegis

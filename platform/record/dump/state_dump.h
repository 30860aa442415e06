#pragma once

#include "platform/system/result.h"
#include "platform/system/simulation.h"
#include "platform/system/system.h"

namespace laegis {

/// Writes `--dump`, once. It reads registers and memories by debug transport and opens fault
/// entries with a key of its own, so the run cannot tell.
class StateDump : public sc_core::sc_module {
public:
  StateDump(std::ostream& out, Context& context, System& system, std::optional<Time> at,
            const sc_core::sc_module_name& name = "dump");

  /// Takes the dump at the chosen time, if there is one.
  std::optional<Alarm> alarm();
  /// Takes it now, if the alarm has not.
  void finish(const Outcome& outcome);

private:
  void write(std::string_view taken, Time time, const std::string& message);
  Json page_tables();
  Json fault_buffer();
  Json channels();
  Json iv_bank();
  std::uint64_t read(const Register& reg);

  std::ostream& out_;
  const Context& context_;
  System& system_;
  std::optional<Time> at_;
  bool written_ = false;
  Count faults_sealed_ = 0; // the last entry's number, which no register gives
  Initiator registers_{"registers"};
  Initiator host_{"host"};
  Initiator hbm_{"hbm"};
};

} // namespace laegis

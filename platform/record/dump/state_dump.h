#pragma once

#include "models/abi/hal.h"
#include "models/sim/context.h"
#include "models/sim/outcome.h"
#include "models/tlm/sockets.h"
#include "platform/io/json.h"

namespace laegis {

class IvStore;

/// Writes `--dump`, once. It reads registers and memories by debug transport and opens fault
/// entries with a key of its own, so the run cannot tell.
class StateDump : public sc_core::sc_module {
public:
  /// Where it looks, without crossing the link.
  struct Ports {
    TargetPort& registers;
    TargetPort& host_memory;
    TargetPort& gpu_memory; // through any encryption
    Bytes hbm_size;
    const IvStore& iv_store;
    const Hal& hal; // for its secret
  };

  StateDump(std::ostream& out, Context& context, const Ports& ports, std::optional<Time> at,
            const sc_core::sc_module_name& name = "dump");

  /// Takes the dump at the chosen time, if there is one.
  std::optional<TimedCallback> timed_callback();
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
  Ports ports_;
  std::optional<Time> at_;
  bool written_ = false;
  Count fault_slots_sealed_ = 0;
  Count unrelayed_ = 0; // the last entry's number, which no register gives
  Initiator registers_{"registers"};
  Initiator host_{"host"};
  Initiator hbm_{"hbm"};
};

} // namespace laegis

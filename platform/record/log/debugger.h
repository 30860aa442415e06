#pragma once

#include "models/abi/hal.h"

/// For gdb to call at a breakpoint. They have C names so that it needs no debug information.
extern "C" {
/// The calling thread's own clock.
long laegis_time_ns();
const char* laegis_thread();
/// Prints both on standard error.
void laegis_where();
}

namespace laegis {

/// While it lives, the functions above read this machine's clocks.
class DebuggerAid {
public:
  explicit DebuggerAid(const Hal& hal);
  DebuggerAid(const DebuggerAid&) = delete;
  DebuggerAid& operator=(const DebuggerAid&) = delete;
  ~DebuggerAid();
};

} // namespace laegis

#include "platform/record/log/debugger.h"

#include "models/tlm/clock.h"

#include <iostream>

namespace laegis {
namespace {

const Hal* machine = nullptr;

} // namespace

DebuggerAid::DebuggerAid(const Hal& hal) { machine = &hal; }
DebuggerAid::~DebuggerAid() { machine = nullptr; }

} // namespace laegis

long laegis_time_ns() {
  using namespace laegis;
  return (machine != nullptr ? machine->now() : global_time()) / 1ns;
}

const char* laegis_thread() {
  const sc_core::sc_object* process = sc_core::sc_get_current_process_handle().get_process_object();
  return process != nullptr ? process->basename() : "none";
}

void laegis_where() {
  std::cerr << "thread " << laegis_thread() << " at " << laegis_time_ns() << " ns\n";
}

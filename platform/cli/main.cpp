#include "platform/cli/commands.h"

#include <systemc>

#include <cstdlib>

extern "C" int sc_main(int argc, char* argv[]) {
  // SystemC reports to standard output, which belongs to the user.
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
  return laegis::cli::dispatch({argv + 1, argv + argc});
}

int main(int argc, char* argv[]) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}

#include "platform/cli/commands.h"
#include "platform/system/systemc_reports.h"

#include <systemc>

#include <cstdlib>

extern "C" int sc_main(int argc, char* argv[]) {
  laegis::show_systemc_reports();
  return laegis::cli::dispatch({argv + 1, argv + argc});
}

int main(int argc, char* argv[]) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}

#include "platform/cli/commands.h"

#include <cstdlib>

extern "C" int sc_main(int argc, char* argv[]) {
  return laegis::cli::dispatch({argv + 1, argv + argc});
}

namespace sc_core {
extern "C" int sc_elab_and_sim(int argc, char* argv[]);
} // namespace sc_core

int main(int argc, char* argv[]) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}

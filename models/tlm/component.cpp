#include "models/tlm/component.h"

#include <algorithm>

namespace laegis {

void Component::start_thread(const std::string& name, std::function<void()> body) {
  // Workloads and drivers keep whole pages on their stacks.
  constexpr int stack_size = 1 << 20;
  sc_core::sc_spawn_options options;
  options.set_stack_size(stack_size);
  const auto guarded = [this, body = std::move(body)] {
    if (context_.error) { // it may belong to an object whose constructor then threw
      return;
    }
    try {
      body();
    } catch (const sc_core::sc_unwind_exception&) {
      throw;
    } catch (const std::exception&) {
      if (!context_.error) {
        context_.error = std::current_exception();
      }
      stop_simulation();
    }
  };
  // SystemC would warn of a name that has a space or a dot, or is taken.
  std::string legal = name;
  std::ranges::replace_if(
      legal, [](unsigned char letter) { return letter == '.' || std::isspace(letter) != 0; }, '_');
  sc_core::sc_spawn(guarded, sc_core::sc_gen_unique_name(legal.c_str(), true), &options);
}

// Unlike sc_stop, pausing prints nothing and leaves debug transport usable.
void stop_simulation() { sc_core::sc_pause(); }

} // namespace laegis

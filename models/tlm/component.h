#pragma once

#include "models/base/util/errors.h"
#include "models/sim/context.h"
#include "models/tlm/clock.h"

namespace laegis {

/// A SystemC module that is part of a run.
class Component : public sc_core::sc_module {
public:
  Component(const sc_core::sc_module_name& name, Context& context)
      : sc_module(name), context_(context) {}

  /// Starts a thread. An exception from it stops the run and is left in `Context::error`.
  void start_thread(const std::string& name, std::function<void()> body);

  /// Builds a wrapper's change to `self`, which is this module, and keeps it as long.
  template <class Change, class Self>
  void attach(Self& self) {
    changes_.push_back(std::make_shared<Change>(self, context_));
  }

protected:
  Context& context() const { return context_; }

private:
  Context& context_;
  std::vector<std::shared_ptr<void>> changes_;
};

/// Ends the simulation once the calling thread yields.
void stop_simulation();

} // namespace laegis

#pragma once

#include "firmware/runtime/runtime.h"
#include "models/base/util/background_job.h"

namespace laegis::workloads {

/// Starts `reference()` on a spare core of the host, and returns what `Verifier::check_against`
/// takes in its place. It must hold copies of all that it uses, since a run that fails abandons
/// its workload.
template <class Reference>
auto start_reference(const Runtime& runtime, Reference reference) {
  struct State {
    std::invoke_result_t<Reference> result;
    BackgroundJob job; // last, so that it ends before what it uses
  };
  const auto state = std::make_shared<State>();
  if (runtime.machine().context.real_data()) {
    state->job.start([own = state.get(), reference] { own->result = reference(); });
  }
  return [state] {
    state->job.finish();
    return std::move(state->result);
  };
}

} // namespace laegis::workloads

#pragma once

#include "firmware/runtime/runtime.h"
#include "models/base/util/background_job.h"

#include <optional>

namespace laegis::workloads {

/// Starts `reference()` on a spare core of the host, and returns what `Verifier::check_against`
/// takes in its place. It must hold copies of all that it uses, since a run that fails abandons
/// its workload.
template <class Reference>
auto start_reference(const Runtime& runtime, Reference reference) {
  struct State {
    explicit State(Reference given) : reference(std::move(given)) {}

    Reference reference;
    std::optional<std::invoke_result_t<Reference>> result;
    BackgroundJob job; // last, so that it ends before what it uses
  };
  const auto state = std::make_shared<State>(std::move(reference));
  if (runtime.machine().context.real_data() && BackgroundJob::has_spare_core()) {
    state->job.start([own = state.get()] { own->result = own->reference(); });
  }
  return [state] {
    state->job.finish();
    return state->result ? *std::exchange(state->result, std::nullopt) : state->reference();
  };
}

} // namespace laegis::workloads

#pragma once

#include "models/sim/context.h"

namespace laegis {

/// Ends the run as `driver-error`, unless it has failed already. The calling thread never runs
/// again. Nothing is thrown, since the driver may be in a destructor, so this returns if the
/// simulation has ended.
void end_as_driver_error(Context& context, std::string cause,
                         std::optional<std::uint64_t> address = {});

/// The name of the simulated thread that is running; empty if there is none.
std::string running_thread();

} // namespace laegis

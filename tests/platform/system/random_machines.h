#pragma once

#include "tests/platform/runs.h"
#include "tests/support/dice.h"

/// Seeded machines for the workload "test-random-program", and what must hold on any of them.
namespace laegis::test {

inline constexpr Count usual_programs = 300;

// LAEGIS_PROGRAMS=N runs more, and LAEGIS_FIRST_PROGRAM=SEED starts elsewhere.
inline Count first_seed() { return from_environment("LAEGIS_FIRST_PROGRAM", 1); }
inline Count programs() { return from_environment("LAEGIS_PROGRAMS", usual_programs); }

Sets random_machine(Count seed);
/// The same machine behind the GSP's relay, with any of its remedies and of the driver's.
Sets random_relay(Count seed);
/// Either of those machines with any unit, any policies of the fault loop, and at times memories
/// that are approximately timed.
Sets random_policies(Count seed);

void check_timing_mode_agrees(const Sets& sets, const Json& real);

} // namespace laegis::test

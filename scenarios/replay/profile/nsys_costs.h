#pragma once

#include "firmware/runtime/runtime.h"
#include "scenarios/replay/profile/formats/profile.h"

namespace laegis::nsys {

/// Host times of the calls whose cost under CC a replay estimates.
struct SetUpCosts {
  /// It must be the first use of `runtime`.
  static SetUpCosts measure(Runtime& runtime);

  Time context;
  Time allocation;
  Time release;
  Time marker; // recording an event
};

/// The host time that each kind of call takes on an idle GPU, as a rehearsal measured it.
class CallCosts {
public:
  static std::vector<Count> rehearse(Runtime& runtime);
  explicit CallCosts(const std::vector<Count>& rehearsed);

  /// Linear between the sizes that were measured, and beyond them.
  Time of(const Copy& copy, bool blocking) const;

  /// From the call to the end of a copy to another GPU, if the machine has one.
  Time to_peer(Bytes size) const { return on_curve(copies_.back(), size); }

  SetUpCosts set_up{};
  Time launch{};
  Time module_load{}; // what a kernel's first launch adds
  Time queue_gap{};   // from a kernel's end to the start of the next in its stream
  Time least_gap{};   // the same if the SMs take no time over a launch

private:
  CallCosts() = default;
  static Time on_curve(const std::vector<Time>& curve, Bytes copied);
  /// Every measurement, in the order in which they travel from the rehearsal.
  std::vector<Time*> fields();

  /// A time at each size, by direction, kind of memory and whether the call blocks. The last
  /// is to a peer.
  std::array<std::vector<Time>, 9> copies_;
};

} // namespace laegis::nsys

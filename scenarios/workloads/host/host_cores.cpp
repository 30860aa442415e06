#include "scenarios/workloads/host/host_cores.h"

#include <list>

namespace laegis::workloads {
namespace {

struct Worker {
  HostCore core;
  Count first;
  Count steps;
  Count taken = 0;

  /// Shares often lie a power of two apart. Cores that began them together would fight over the
  /// same sets of every cache, so each begins somewhere within its own, and wraps round.
  Count next_index() { return first + (scramble(core.number()) % steps + taken++) % steps; }
};

void wait_until(Runtime& runtime, Time time) {
  if (time > runtime.now()) {
    runtime.work(time - runtime.now());
  }
}

} // namespace

// One thread plays all the cores, and always the one that is furthest behind.
void HostCores::share(Runtime& runtime, Count indices, const Step& step) const {
  std::list<Worker> workers;
  for (Count core = 0; core < count; ++core) {
    const Count first = first_of(core, indices);
    workers.push_back({{runtime, core, window}, first, first_of(core + 1, indices) - first});
  }
  Time end = runtime.now();
  while (!workers.empty()) {
    const auto worker = std::ranges::min_element(
        workers, {}, [](const Worker& each) { return each.core.has_room_from(); });
    if (worker->taken < worker->steps) {
      wait_until(runtime, worker->core.has_room_from());
      step(worker->core, worker->next_index());
    } else {
      end = std::max(end, worker->core.idle_from());
      workers.erase(worker);
    }
  }
  wait_until(runtime, end);
}

} // namespace laegis::workloads

#pragma once

#include "firmware/runtime/runtime.h"

#include <deque>

namespace laegis::workloads {

template <class T>
struct Loaded {
  T value;
  Time at;
};

/// An out-of-order core that does nothing but load and store. Accesses enter its window and leave
/// it in program order. Each starts once it is in, and what it depends on is `known`.
class HostCore {
public:
  HostCore(Runtime& runtime, Count number, Count window)
      : runtime_(runtime), number_(number), retired_(window, runtime.now()) {}

  /// In timing mode, payload reads as anything.
  template <class T>
  Loaded<T> load(const Array<T>& array, Count index, Time known = {}) {
    Loaded<T> loaded{};
    loaded.at = runtime_.start_read(array, index, loaded.value, std::max(known, has_room_from()));
    retire(loaded.at);
    return loaded;
  }
  template <class T>
  void store(const Array<T>& array, Count index, const T& element, Time known) {
    retire(runtime_.start_write(array, index, element, std::max(known, has_room_from())));
  }

  Count number() const { return number_; }
  Time has_room_from() const { return retired_.front(); }
  Time idle_from() const { return retired_.back(); }

private:
  void retire(Time done) {
    retired_.push_back(std::max(done, idle_from()));
    retired_.pop_front();
  }

  Runtime& runtime_;
  Count number_;
  std::deque<Time> retired_; // when each of the latest accesses leaves the window
};

/// The cores that share the loops of a workload of the CPU's.
struct HostCores {
  using Step = std::function<void(HostCore&, Count index)>;

  /// The first index of a core's share.
  Count first_of(Count core, Count indices) const { return indices * core / count; }
  /// Takes a step for each index, and returns when the last access has ended. Steps are atomic.
  void share(Runtime& runtime, Count indices, const Step& step) const;

  Count count;
  Count window;
};

} // namespace laegis::workloads

#pragma once

#include "models/sim/warnings.h"
#include "models/tlm/clock.h"

#include <memory>

/// A call says when it is done, but an approximately timed memory knows that only afterwards. It
/// blocks its caller until then, unless the caller has opened an Overlap. The call then returns at
/// once, with the time that an idle memory would take, and its lateness follows.
namespace laegis {

/// Requests that have not been answered yet.
class Outstanding {
public:
  /// For the memory.
  void add() { ++pending_; }
  void complete(Time lateness);

  /// Both give the most by which any was later than its call said, once all are answered.
  Time wait();
  void then(std::function<void(Time lateness)> action);

private:
  Count pending_ = 0;
  Time lateness_{};
  std::function<void(Time)> action_;
  std::unique_ptr<sc_core::sc_event> answered_; // made for the first to wait
};

/// For as long as it lives, the calling thread's requests do not block. Several may be nested.
class Overlap {
public:
  Overlap() {
    if (needed) [[unlikely]] {
      open();
    }
  }
  Overlap(const Overlap&) = delete;
  Overlap& operator=(const Overlap&) = delete;
  ~Overlap() {
    if (thread_ != nullptr) [[unlikely]] {
      close();
    }
  }

  /// The requests made so far, or null. Writes that nobody takes are posted.
  std::shared_ptr<Outstanding> take() { return std::move(outstanding_); }
  /// Waits for them, and returns their lateness.
  Time finish() { return outstanding_ ? take()->wait() : Time{}; }

  /// For the memory: what each of the calling thread's scopes will take.
  static std::vector<std::shared_ptr<Outstanding>> of_caller();
  /// Set by such a memory as it is built. Without one, a scope costs nothing.
  static bool needed;

private:
  void open();
  void close();

  const void* thread_ = nullptr;
  std::shared_ptr<Outstanding> outstanding_;
};

/// For a unit that finds that a memory has waited all the same. `victims` take too long.
void warn_of_waiting(Warnings& warnings, const char* victims);

} // namespace laegis

#pragma once

#include <functional>
#include <memory>

namespace laegis {

/// Runs one job at a time on another core of the host. A job must touch nothing that a result
/// depends on until it has been finished. Nobody spins, so a full host loses nothing.
class BackgroundJob {
public:
  BackgroundJob();
  ~BackgroundJob();

  /// Finishes the last one first.
  void start(std::function<void()> job);
  void finish();
  bool is_running() const;

private:
  struct Pending;
  std::unique_ptr<Pending> pending_;
};

} // namespace laegis

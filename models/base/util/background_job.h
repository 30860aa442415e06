#pragma once

#include <functional>
#include <memory>

namespace laegis {

/// How many of the host's cores this process may use.
unsigned available_cores();

/// Runs one job at a time on another core of the host. A result may use what a job has touched
/// only once it has been finished.
class BackgroundJob {
public:
  /// Without one, a job runs only when it is finished, and on the finisher's thread.
  static bool has_spare_core();
  /// So many runs share this process's cores.
  static void share_cores_among(unsigned runs);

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

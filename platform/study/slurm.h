#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

namespace laegis {

class Study;
class StudyFolder;

/// The cluster that `sbatch` submits to. Its nodes must see this program and the study's folder.
class Slurm {
public:
  /// Throws an InputError if there is no Slurm, or it does not answer.
  explicit Slurm(std::optional<unsigned> at_once);

  /// Does `runs` as one job array, and waits until each has a result or an error in `folder`.
  /// A signal that ends this process cancels the job first. `progress` is told how many have ended.
  void run(const Study& study, const std::vector<std::size_t>& runs, const StudyFolder& folder,
           const std::function<void(std::size_t)>& progress) const;

private:
  std::optional<unsigned> at_once_;
  std::size_t task_limit_;
};

/// What a task of the array does, on its node: the runs that `file` lists, one after another.
void run_slurm_task(const std::filesystem::path& file);

} // namespace laegis

#pragma once

#include "platform/io/child_process.h"
#include "platform/study/plan.h"

#include <cstdio>
#include <map>

namespace laegis {

/// Where a sweep keeps its manifest, a result or an error for each run, its tables and its report.
class StudyFolder {
public:
  explicit StudyFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  /// Throws an InputError if the plan's sweep would replace an input, or someone else's file.
  void check(const Plan& plan) const;
  /// Creates the folder, keeps other sweeps out while this object lives, and writes the manifest.
  /// Removes what the plan supersedes: the tables, and its own runs' errors and outdated results.
  /// What another release wrote cannot be made again, so it moves to a subfolder.
  /// Returns notes for the user.
  std::vector<std::string> claim(const Plan& plan);

  /// What the sweep here has found so far. No output may then replace one of its files.
  Findings read() const;

  /// There is a whole result of that name, and its inputs have not changed.
  bool has_result(const std::string& file) const;
  /// Removes a result that cannot be reused, so that it does not stand in for a run that fails.
  void discard(const std::string& file) const { std::filesystem::remove(path_ / file); }
  /// The run has left a result or an error.
  bool has_ended(const std::string& file) const;
  /// Keeps the answer as the run's result, or as its error.
  void record(const std::string& file, const ChildResult& answer) const;

  Findings findings(Plan plan) const;
  void write_tables(const Findings& findings) const;

private:
  /// What a sweep has left here.
  struct Earlier {
    std::optional<Plan> plan;
    std::string damage; // why its manifest cannot be read
    bool was_swept = false;
    std::vector<std::filesystem::path> tables;
  };

  void lock();
  Plan load_manifest() const;
  Earlier look_back(const Plan& plan) const;
  std::filesystem::path choose_archive(const std::string& release) const;
  void archive(const std::filesystem::path& file, const std::string& release);
  void archive_other_release(const Earlier& earlier, const Plan& plan);
  void remove_superseded(const Earlier& earlier, const Plan& plan) const;
  Json read_result(const std::string& file) const;
  std::filesystem::path error_path(const std::string& file) const;

  std::filesystem::path path_;
  std::map<std::string, std::filesystem::path> archives_; // by release
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

} // namespace laegis

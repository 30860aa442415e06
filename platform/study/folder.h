#pragma once

#include "platform/io/child_process.h"
#include "platform/study/plan.h"

#include <cstdio>
#include <map>

namespace laegis {

/// Where a sweep keeps its manifest, a result or an error for each run, its tables and its report.
class StudyFolder {
public:
  using Archives = std::map<std::string, std::filesystem::path>; // by release

  explicit StudyFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  /// Creates the folder, keeps other sweeps out while this object lives, and writes the manifest.
  /// Removes what the plan supersedes: the tables, and its own runs' errors and outdated results.
  /// What another release wrote cannot be made again, so it moves to a subfolder; returns those.
  Archives claim(const Plan& plan);
  Plan read_manifest() const;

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
  void lock();
  void check_tables_are_ours() const;
  std::filesystem::path choose_archive(const std::string& release) const;
  void archive(const std::filesystem::path& file, const std::string& release);
  void archive_other_release();
  void remove_superseded(const Plan& plan);
  Json read_result(const std::string& file) const;
  std::filesystem::path error_path(const std::string& file) const;

  std::filesystem::path path_;
  Archives archives_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

} // namespace laegis

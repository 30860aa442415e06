#include "platform/study/folder.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/io/input_guard.h"
#include "platform/io/output_file.h"
#include "platform/scenario/loading.h"
#include "platform/scenario/release.h"
#include "platform/scenario/stored_result.h"
#include "platform/study/generated_files.h"
#include "platform/study/identity.h"
#include "platform/study/manifest.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <set>

namespace laegis {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "study.manifest";
constexpr const char* lock_name = ".laegis-lock";
constexpr Bytes size_limit = 256_MiB;

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

} // namespace

std::vector<std::string> StudyFolder::claim(const Plan& plan) {
  check(plan);
  std::error_code error;
  if (fs::create_directories(path_, error); error) {
    throw InputError(
        fmt::format("{}: cannot make the folder: {}", path_.string(), error.message()));
  }
  lock();
  const Earlier earlier = look_back(plan); // another sweep may have been here meanwhile
  std::vector<std::string> notes;
  if (!earlier.damage.empty()) {
    notes.push_back(earlier.damage + "; it is written again, and the results are kept");
  }
  archive_other_release(earlier, plan);
  remove_superseded(earlier, plan);
  write_file(path_ / manifest_name, manifest_of(plan));
  for (const auto& [release, archive] : archives_) {
    notes.push_back(
        fmt::format("what release {} wrote here is now in {}", release, archive.string()));
  }
  return notes;
}

void StudyFolder::check(const Plan& plan) const {
  fs::path existing = fs::absolute(path_);
  while (!path_exists(existing)) {
    existing = existing.parent_path();
  }
  if (access((existing / ".").c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: cannot make the folder, or write to it: {}", path_.string(),
                                 std::strerror(errno)));
  }
  const Earlier earlier = look_back(plan);
  std::vector<std::string> foreign;
  const auto check_replaceable = [&](const fs::path& file, bool is_ours) {
    if (is_guarded_input(file)) {
      throw InputError(file.string() +
                       ": the sweep would replace this, and the input is the same file");
    }
    if (!is_ours && path_exists(file)) {
      foreign.push_back(file.string());
    }
  };
  check_replaceable(path_ / manifest_name, earlier.was_swept);
  for (const GeneratedFile& each : generated_files()) {
    const bool is_ours = std::ranges::count(earlier.tables, path_ / each.name) > 0;
    if (is_ours || each.applies_to(plan.outline)) {
      check_replaceable(path_ / each.name, is_ours);
    }
  }
  if (!foreign.empty()) {
    throw InputError(join(foreign) + ": no sweep wrote this, and one would replace it; move it, or "
                                     "choose another folder");
  }
}

StudyFolder::Earlier StudyFolder::look_back(const Plan& plan) const {
  Earlier earlier;
  try {
    earlier.plan =
        path_exists(path_ / manifest_name) ? std::optional{load_manifest()} : std::nullopt;
  } catch (const LaterManifest&) {
    throw;
  } catch (const InputError& error) {
    earlier.damage = error.what();
  }
  earlier.was_swept =
      earlier.plan || path_exists(path_ / lock_name) ||
      std::ranges::any_of(plan.links, [&](const Plan::Link& link) { return has_ended(link.file); });
  for (const GeneratedFile& each : generated_files()) {
    if (earlier.was_swept && each.applies_to((earlier.plan ? *earlier.plan : plan).outline) &&
        each.recognises(path_ / each.name)) {
      earlier.tables.push_back(path_ / each.name);
    }
  }
  return earlier;
}

// The lock ends with the process, however that ends. Where a file system has no locks, results are
// still safe, since each is written atomically under a name that says what it holds.
void StudyFolder::lock() {
  lock_.reset(std::fopen((path_ / lock_name).c_str(), "ae"));
  if (!lock_) {
    throw InputError(fmt::format("{}: cannot write: {}", path_.string(), std::strerror(errno)));
  }
  if (lockf(fileno(lock_.get()), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
    throw InputError(path_.string() + ": another sweep is writing to this folder");
  }
}

fs::path StudyFolder::choose_archive(const std::string& release) const {
  // An archive that has a manifest takes only what an interruption left behind of that sweep.
  const bool is_another_sweep = path_exists(path_ / manifest_name);
  fs::path folder = path_ / ("release-" + release);
  for (Count n = 2;
       path_exists(folder) &&
       (!fs::is_directory(folder) || (is_another_sweep && path_exists(folder / manifest_name)));
       ++n) {
    folder = path_ / fmt::format("release-{}-{}", release, n);
  }
  return folder;
}

void StudyFolder::archive(const fs::path& file, const std::string& release) {
  if (path_exists(file)) {
    const fs::path& folder = archives_.try_emplace(release, choose_archive(release)).first->second;
    fs::create_directory(folder);
    fs::rename(file, folder / file.filename());
  }
}

void StudyFolder::archive_other_release(const Earlier& earlier, const Plan& plan) {
  // Without a manifest, results are known by their labels.
  std::set<std::optional<std::string>> labels;
  std::set<std::string> current;
  for (const Plan::Link& link : plan.links) {
    labels.insert(label_in(link.file));
    current.insert(link.file);
  }
  std::set<std::string> listed;
  for (const Plan::Link& link : earlier.plan ? earlier.plan->links : std::vector<Plan::Link>{}) {
    listed.insert(link.file);
  }
  std::map<std::string, std::string> releases; // by file
  std::optional<std::string> of_sweep;
  for (const fs::path& path : fs::directory_iterator{path_}) {
    const std::string file = path.filename();
    if (!current.contains(file) && (listed.contains(file) || labels.contains(label_in(file)))) {
      if (const std::optional<std::string> release = other_release(read_result(file))) {
        releases[file] = *release;
        of_sweep = listed.contains(file) || !earlier.plan ? release : of_sweep;
      }
    }
  }
  // The results go last: if this is interrupted, they tell the next sweep to go on.
  if (of_sweep) {
    for (const std::string& file : listed) {
      archive(error_path(file), *of_sweep);
      releases.try_emplace(file, *of_sweep);
    }
    for (const fs::path& table : earlier.tables) {
      archive(table, *of_sweep);
    }
    archive(path_ / manifest_name, *of_sweep);
  }
  for (const auto& [file, release] : releases) {
    archive(path_ / file, release);
  }
}

void StudyFolder::remove_superseded(const Earlier& earlier, const Plan& plan) const {
  using Place = std::pair<std::string, std::vector<std::string>>;
  std::set<Place> places;
  std::set<std::string> files;
  for (std::size_t i = 0; i < plan.links.size(); ++i) {
    places.emplace(plan.outline.runs[i].case_name, plan.outline.runs[i].axis_values);
    files.insert(plan.links[i].file);
    fs::remove(error_path(plan.links[i].file));
  }
  // Another study's runs stay, whatever their names.
  const bool is_same_study = earlier.plan && earlier.plan->identity == plan.identity &&
                             earlier.plan->outline.axes == plan.outline.axes;
  for (std::size_t i = 0; is_same_study && i < earlier.plan->links.size(); ++i) {
    const Findings::Run& run = earlier.plan->outline.runs[i];
    const std::string& file = earlier.plan->links[i].file;
    if (places.contains({run.case_name, run.axis_values}) && !files.contains(file) &&
        !is_guarded_input(path_ / file)) {
      fs::remove(path_ / file);
      fs::remove(error_path(file));
    }
  }
  for (const fs::path& table : earlier.tables) {
    fs::remove(table);
  }
}

Plan StudyFolder::load_manifest() const {
  return parse_manifest(read_input(path_ / manifest_name, size_limit), path_ / manifest_name);
}

Findings StudyFolder::read() const {
  if (!path_exists(path_ / manifest_name)) {
    throw InputError(fmt::format("{}: this is not the folder of a sweep: it has no {}",
                                 path_.string(), manifest_name));
  }
  Plan plan;
  try {
    plan = load_manifest();
  } catch (const LaterManifest&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}. Sweep the study again to write it; the results are kept", error.what()));
  }
  guard_input(path_ / manifest_name);
  for (const Plan::Link& link : plan.links) {
    guard_input(path_ / link.file);
    guard_input(error_path(link.file));
  }
  for (const GeneratedFile& each : generated_files()) {
    if (has_extension(each.name, ".csv")) {
      guard_input(path_ / each.name);
    }
  }
  return findings(std::move(plan));
}

Json StudyFolder::read_result(const std::string& file) const {
  try {
    Json result = json_or_discarded(read_input(path_ / file, size_limit));
    return is_whole_result(result) ? std::move(result) : Json();
  } catch (const InputError&) {
    return {};
  }
}

bool StudyFolder::has_result(const std::string& file) const {
  const Json result = read_result(file);
  return !result.is_null() && inputs_are_current(result);
}

bool StudyFolder::has_ended(const std::string& file) const {
  return path_exists(path_ / file) || path_exists(error_path(file));
}

fs::path StudyFolder::error_path(const std::string& file) const {
  return (path_ / file).replace_extension(".error");
}

void StudyFolder::record(const std::string& file, const ChildResult& answer) const {
  if (answer.kind == ChildResult::Kind::returned) {
    write_file(path_ / file, answer.text);
  } else {
    write_file(error_path(file), answer.text + '\n');
  }
}

Findings StudyFolder::findings(Plan plan) const {
  for (std::size_t i = 0; i < plan.links.size(); ++i) {
    const std::string& file = plan.links[i].file;
    Findings::Run& run = plan.outline.runs[i];
    run.result = read_result(file);
    if (run.result.is_null() && path_exists(error_path(file))) {
      std::getline(std::ifstream{error_path(file)}, run.error, '\0');
      run.error = run.error.size() > 1 ? run.error.substr(0, run.error.size() - 1) : "it failed";
    } else if (run.result.is_null()) {
      run.error = path_exists(path_ / file) ? "its result is damaged" : "it has not run";
    }
  }
  return compute_speedups(std::move(plan));
}

void StudyFolder::write_tables(const Findings& findings) const {
  for (const GeneratedFile& generated : generated_files()) {
    if (generated.applies_to(findings)) {
      write_file(path_ / generated.name, generated.make(findings));
    }
  }
}

} // namespace laegis

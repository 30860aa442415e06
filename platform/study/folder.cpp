#include "platform/study/folder.h"

#include "models/base/util/errors.h"
#include "platform/io/output_file.h"
#include "platform/report/report.h"
#include "platform/scenario/input_file.h"
#include "platform/scenario/release.h"
#include "platform/study/identity.h"
#include "platform/study/manifest.h"
#include "platform/study/tables.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

namespace laegis {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "study.manifest";
constexpr Bytes size_limit = 256_MiB;

struct GeneratedFile {
  const char* name;
  std::string (*make)(const Findings&); // empty if it does not apply
};

constexpr std::array generated_files{
    GeneratedFile{"results.csv", results_csv}, GeneratedFile{"summary.csv", summary_csv},
    GeneratedFile{"seeds.csv", seeds_csv}, GeneratedFile{"report.html", html_report}};

bool is_whole(const Json& result) {
  const auto has = [&](const char* key, bool (Json::*is_kind)() const noexcept) {
    return result.contains(key) && (result[key].*is_kind)();
  };
  return has("config", &Json::is_object) && has("inputs", &Json::is_array) &&
         has("status", &Json::is_string) && has("message", &Json::is_string) &&
         has("time_ns", &Json::is_number) && has("breakdown_ns", &Json::is_object) &&
         has("counters", &Json::is_object);
}

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

} // namespace

StudyFolder::Archives StudyFolder::claim(const Plan& plan) {
  check_tables_are_ours();
  std::error_code error;
  if (fs::create_directories(path_, error); error) {
    throw InputError(
        fmt::format("{}: cannot make the folder: {}", path_.string(), error.message()));
  }
  lock();
  archive_other_release();
  remove_superseded(plan);
  write_file(path_ / manifest_name, manifest_of(plan));
  return archives_;
}

void StudyFolder::check_tables_are_ours() const {
  for (const GeneratedFile& generated : generated_files) {
    if (path_exists(path_ / generated.name) && !path_exists(path_ / manifest_name)) {
      throw InputError(fmt::format("{}: no sweep wrote this, and one would replace it; move it, or "
                                   "choose another folder",
                                   (path_ / generated.name).string()));
    }
  }
  if (path_exists(path_ / manifest_name)) {
    read_manifest();
  }
}

// The lock ends with the process, however that ends. Where a file system has no locks, results are
// still safe, since each is written atomically under a name that says what it holds.
void StudyFolder::lock() {
  lock_.reset(std::fopen((path_ / ".laegis-lock").c_str(), "ae"));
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

void StudyFolder::archive_other_release() {
  if (!path_exists(path_ / manifest_name)) {
    return;
  }
  // One program wrote all that a manifest lists, so any result tells which.
  const std::vector<Plan::Link> links = read_manifest().links;
  const auto whole = std::ranges::find_if(
      links, [&](const Plan::Link& link) { return !read_result(link.file).is_null(); });
  const auto release =
      whole != links.end() ? other_release(read_result(whole->file)) : std::nullopt;
  if (!release) {
    return;
  }
  // The results go last: if this is interrupted, they tell the next sweep to go on.
  for (const Plan::Link& link : links) {
    archive(error_path(link.file), *release);
  }
  for (const GeneratedFile& each : generated_files) {
    archive(path_ / each.name, *release);
  }
  archive(path_ / manifest_name, *release);
  for (const Plan::Link& link : links) {
    archive(path_ / link.file, *release);
  }
}

void StudyFolder::remove_superseded(const Plan& plan) {
  std::set<std::string> files;
  std::set<std::optional<std::string>> labels;
  for (const Plan::Link& link : plan.links) {
    files.insert(link.file);
    labels.insert(label_in(link.file));
  }
  std::vector<fs::path> superseded;
  for (const fs::path& path : fs::directory_iterator{path_}) {
    const std::string result = path.filename().replace_extension(".json");
    const bool is_old = path == path_ / result && !files.contains(result);
    if (labels.contains(label_in(result)) && (is_old || path == error_path(result))) {
      superseded.push_back(path);
    }
  }
  for (const GeneratedFile& generated : generated_files) {
    superseded.push_back(path_ / generated.name);
  }
  for (const fs::path& path : superseded) {
    const Json result = path.extension() == ".json" ? read_result(path.filename()) : Json();
    if (const std::optional<std::string> release = other_release(result)) {
      archive(path, *release);
    } else {
      fs::remove(path);
    }
  }
}

Plan StudyFolder::read_manifest() const {
  const fs::path path = path_ / manifest_name;
  if (!path_exists(path)) {
    throw InputError(fmt::format("{}: this is not the folder of a sweep: it has no {}",
                                 path_.string(), manifest_name));
  }
  return parse_manifest(read_input(path, size_limit), path);
}

Json StudyFolder::read_result(const std::string& file) const {
  try {
    Json result = json_or_discarded(read_input(path_ / file, size_limit));
    return is_whole(result) ? std::move(result) : Json();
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
      run.error = read_input(error_path(file), size_limit);
      run.error.pop_back();
    } else if (run.result.is_null()) {
      run.error = path_exists(path_ / file) ? "its result is damaged" : "it has not run";
    }
  }
  return compute_speedups(std::move(plan));
}

void StudyFolder::write_tables(const Findings& findings) const {
  for (const GeneratedFile& generated : generated_files) {
    if (const std::string text = generated.make(findings); !text.empty()) {
      write_file(path_ / generated.name, text);
    }
  }
}

} // namespace laegis

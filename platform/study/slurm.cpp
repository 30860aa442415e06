#include "platform/study/slurm.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"
#include "platform/io/external_program.h"
#include "platform/io/output_file.h"
#include "platform/scenario/input_file.h"
#include "platform/study/folder.h"
#include "platform/study/identity.h"
#include "platform/study/study.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

namespace laegis {
namespace {

namespace fs = std::filesystem;

// The program and the job's folder come as arguments, so nothing of the user's is ever shell text.
// SBATCH_* variables override the directives.
constexpr std::string_view job_script = R"(#!/bin/sh
#SBATCH --job-name=laegis
#SBATCH --output=/dev/null
exec "$1" task "$2/$SLURM_ARRAY_TASK_ID.task" >"$2/$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

/// The number after `name` and an equals sign, in what `scontrol show config` prints.
std::optional<std::size_t> setting_in(const std::string& config, std::string_view name) {
  const std::size_t start = config.find(name);
  std::istringstream rest{start == std::string::npos ? "" : config.substr(start + name.size())};
  char equals = 0;
  std::size_t number = 0;
  return rest >> equals >> number ? std::optional{number} : std::nullopt;
}

std::size_t ask_task_limit() {
  constexpr std::size_t polite_limit = 1000; // each task counts against the cluster's MaxJobCount
  for (const char* program : {"sbatch", "scontrol", "squeue", "scancel"}) {
    if (!is_on_path(program)) {
      throw InputError(fmt::format("--slurm: {} is not on PATH", program));
    }
  }
  const ProgramExit config = run_program("scontrol", {"show", "config"});
  const std::optional<std::size_t> size = setting_in(config.output, "MaxArraySize");
  if (config.status != 0 || !size) {
    throw InputError("--slurm: scontrol did not give MaxArraySize: " + config.output);
  }
  const std::size_t limit =
      std::min({*size, setting_in(config.output, "max_array_tasks").value_or(*size), polite_limit});
  if (limit == 0) {
    throw InputError("--slurm: this cluster does not allow job arrays");
  }
  return limit;
}

/// Holds back the signals that would end this process, until it is destroyed.
class HeldSignals {
public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      if (sigaction(signal, nullptr, &action); action.sa_handler != SIG_IGN) {
        sigaddset(&held_, signal);
      }
    }
    sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

  /// Throws as soon as one arrives, so that destructors run before it takes effect.
  void sleep(std::chrono::seconds time) const {
    const timespec timeout{time.count(), 0};
    if (const int signal = sigtimedwait(&held_, nullptr, &timeout); signal > 0) {
      std::raise(signal);
      throw std::runtime_error(strsignal(signal));
    }
  }

private:
  sigset_t held_{};
  sigset_t before_{};
};

/// Each task counts as a job against the limits of the user's account, QOS and partition.
struct TooManyJobs : InputError {
  using InputError::InputError;
};

/// A submitted job, which is cancelled unless it has been seen to end.
class Job {
public:
  explicit Job(const std::vector<std::string>& arguments) {
    const ProgramExit exit = run_program("sbatch", arguments);
    std::istringstream lines{exit.output};
    for (std::string line; std::getline(lines, line);) { // "ID" or "ID;CLUSTER", among warnings
      const std::string id = line.substr(0, line.find(';'));
      if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos) {
        id_ = id;
        cluster_ = line.substr(std::min(id.size() + 1, line.size()));
      }
    }
    const auto says = [&](const char* words) {
      return exit.output.find(words) != std::string::npos;
    };
    if (id_.empty() && (says("SubmitJob") || says("job submit limit"))) {
      throw TooManyJobs("--slurm: sbatch refused even one more job: " + exit.output);
    }
    if (id_.empty()) {
      throw InputError("--slurm: sbatch refused the job: " + exit.output);
    }
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  ~Job() {
    if (!ended_) {
      const bool cancelled = ask("scancel", {id_}).status == 0;
      std::cerr << fmt::format("\n{} Slurm job {}\n", cancelled ? "cancelled" : "could not cancel",
                               id_);
    }
  }

  /// Such as "Slurm job 7 (COMPLETED, TIMEOUT)".
  std::string description() const {
    return fmt::format("Slurm job {} ({})", id_,
                       states_.empty() ? "gone" : join({states_.begin(), states_.end()}));
  }

  bool has_ended() {
    constexpr int patience = 30; // a controller that restarts is silent for a while
    static const std::set<std::string> final{"BOOT_FAIL",     "CANCELLED", "COMPLETED",
                                             "DEADLINE",      "FAILED",    "NODE_FAIL",
                                             "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    const ProgramExit exit = ask(
        "squeue", {"--noheader", "--all", "--states=all", "--format=state=%T", "--jobs=" + id_});
    if (exit.status != 0 && exit.output.find("Invalid job id") == std::string::npos) {
      if (++silences_ > patience) {
        throw std::runtime_error("squeue does not answer: " + exit.output);
      }
      return false;
    }
    silences_ = 0;
    states_.clear();
    std::istringstream words{exit.output};
    for (std::string word; words >> word;) {
      if (word.starts_with("state=")) {
        states_.insert(word.substr(word.find('=') + 1));
      }
    }
    return ended_ = std::ranges::includes(final, states_);
  }

private:
  ProgramExit ask(const std::string& program, std::vector<std::string> arguments) const {
    if (!cluster_.empty()) {
      arguments.push_back("--clusters=" + cluster_);
    }
    // SQUEUE_PARTITION and its like are filters, which could hide the job.
    return run_program(program, arguments, boost::to_upper_copy(program) + '_');
  }

  std::string id_;
  std::string cluster_;
  std::set<std::string> states_;
  int silences_ = 0;
  bool ended_ = false;
};

/// A job's script, task lists and logs, inside the study's folder.
class JobFolder {
public:
  explicit JobFolder(const StudyFolder& folder) {
    std::string name = fs::absolute(folder.path()) / "slurm-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw InputError(fmt::format("{}: cannot make the folder: {}", name, std::strerror(errno)));
    }
    path_ = name;
  }
  JobFolder(const JobFolder&) = delete;
  JobFolder& operator=(const JobFolder&) = delete;

  ~JobFolder() {
    if (std::error_code ignored; !kept_) {
      fs::remove_all(path_, ignored);
    }
  }

  const fs::path& path() const { return path_; }
  void keep() { kept_ = true; }

private:
  fs::path path_;
  bool kept_ = false;
};

// Each run is listed with every parameter, so the study's files may change while the job waits.
// Neighbouring runs take about as long as each other, so they are dealt out in turn.
void write_tasks(const Study& study, const std::vector<std::size_t>& runs, std::size_t tasks,
                 const fs::path& folder) {
  for (std::size_t task = 0; task < tasks; ++task) {
    Json requests;
    for (std::size_t i = task; i < runs.size(); i += tasks) {
      const Setup setup = study.setup(runs[i]);
      requests[study.plan().links[runs[i]].file] = {{"request", run_request_json(setup)},
                                                    {"own_keys", setup.provenance.own_keys},
                                                    {"warnings", setup.provenance.warnings}};
    }
    write_file(folder / fmt::format("{}.task", task), to_text(requests));
  }
}

} // namespace

Slurm::Slurm(std::optional<unsigned> at_once) : at_once_(at_once), task_limit_(ask_task_limit()) {}

void Slurm::run(const Study& study, const std::vector<std::size_t>& runs, const StudyFolder& folder,
                const std::function<void(std::size_t)>& progress) const {
  const HeldSignals signals;
  JobFolder files{folder};
  write_file(files.path() / "job.sh", job_script);
  // Only sbatch knows which limits apply, and how much of them the user's other jobs take.
  std::unique_ptr<Job> submitted;
  for (std::size_t tasks = std::min(runs.size(), task_limit_); !submitted; tasks /= 2) {
    write_tasks(study, runs, tasks, files.path());
    signals.sleep(0s);
    try {
      submitted = std::make_unique<Job>(std::vector<std::string>{
          "--parsable",
          fmt::format("--array=0-{}{}", tasks - 1, at_once_ ? fmt::format("%{}", *at_once_) : ""),
          files.path() / "job.sh", fs::read_symlink("/proc/self/exe"), files.path()});
    } catch (const TooManyJobs&) {
      if (tasks == 1) {
        throw;
      }
      std::cerr << fmt::format("note: {} tasks would pass a limit on submitted jobs; trying {}\n",
                               tasks, tasks / 2);
    }
  }
  Job& job = *submitted;

  std::vector<std::size_t> waiting = runs;
  const auto file_of = [&](std::size_t run) { return study.plan().links[run].file; };
  const auto look = [&] {
    std::erase_if(waiting, [&](std::size_t run) { return folder.has_ended(file_of(run)); });
    progress(runs.size() - waiting.size());
  };
  for (int polls = 0; !job.has_ended(); ++polls) {
    look();
    signals.sleep(std::min(1s + polls * 1s / 10, 10s)); // a long job need not pester Slurm
  }
  // Writing to the folder makes a network file system forget that the results were not there.
  write_file(folder.path() / ".laegis-ended", "");
  fs::remove(folder.path() / ".laegis-ended");
  look();
  for (const std::size_t run : waiting) {
    files.keep();
    folder.record(file_of(run), {ChildResult::Kind::failed,
                                 fmt::format("{} ended without this run; any logs are in {}",
                                             job.description(), files.path().string())});
  }
}

void run_slurm_task(const fs::path& file) {
  const Json requests = json_or_discarded(read_input(file, 1_GiB));
  if (!requests.is_object()) {
    throw InputError(file.string() + ": this is not a task of `laegis sweep --slurm`");
  }
  const StudyFolder folder{fs::absolute(file).parent_path().parent_path()};
  for (const auto& item : requests.items()) {
    const std::string& name = item.key();
    const std::optional<std::string> label = label_in(name);
    if (!label || folder.has_result(name)) { // Slurm may start a task again
      continue;
    }
    const auto run = [&](std::size_t) {
      const Json& entry = item.value();
      Setup setup = Scenario::repeating(entry.at("request"), file).resolve();
      setup.provenance = {entry.at("own_keys"), entry.at("warnings")};
      if (result_file_name(*label, setup) != name) {
        throw std::runtime_error("the program on the node is not the one that submitted the job");
      }
      return to_text(run_in_this_process(setup));
    };
    in_child_processes(
        1, 1, run, [&](std::size_t, const ChildResult& answer) { folder.record(name, answer); });
  }
}

} // namespace laegis

#include "tests/platform/runs.h"

#include <cstdlib>

namespace laegis::test {
namespace {

namespace fs = std::filesystem;

// The folder and the case have names that a shell, or sbatch's patterns, would act on.
const std::string awkward = "it's %j $(touch hit) \"x\"";
const std::string to_awkward = R"(sweep study.toml --slurm --out 'it'\''s %j $(touch hit) "x"')";

void write_study(const Folder& folder) {
  folder.write("mine.toml", "driver.transfer.model = 'counter-iv'\n");
  folder.write("attack.toml", "expect = 'integrity-failure'\nworkload.footprint = '1MiB'\n"
                              "[[inject]]\nkind = 'flip'\ntarget = 'h2d'\nnth = 3\n");
  folder.write("study.toml", "scenario = 'attack.toml'\n"
                             "[axes]\nscheme = ['mine.toml', 'laegis-ifn']\nseed = [1, 2]\n"
                             "[[case]]\nname = '`touch hit`; $HOME'\n");
}

std::map<std::string, std::string> contents(const Folder& folder, const fs::path& out) {
  std::map<std::string, std::string> files;
  for (const fs::path& path : fs::directory_iterator{folder.path(out)}) {
    files[path.filename()] = folder.read(out / path.filename());
  }
  return files;
}

void check_same_as_local(const Folder& folder, const std::string& prefix) {
  const Folder::Exit exit = folder.laegis(to_awkward, prefix);
  CAPTURE(exit.err);
  CHECK(exit.status == 0);
  REQUIRE(folder.laegis("sweep study.toml --out local").status == 0);
  CHECK(contents(folder, awkward) == contents(folder, "local"));
  CHECK_FALSE(fs::exists(folder.path("hit")));
}

/// A Slurm of shell scripts, whose sbatch runs the tasks before it answers.
class MockSlurm : public Folder {
public:
  static constexpr const char* on_path = "PATH=$PWD/bin:$PATH";

  MockSlurm() {
    write_study(*this);
    program("scontrol", "echo 'MaxArraySize            = 3'");
    program("squeue", "echo state=COMPLETED");
    program("scancel", "echo \"$@\" >cancelled");
    program("sbatch", R"(echo "$2" >>arrays; last=${2#*=0-}; shift 2
      for task in $(seq 0 "${last%\%*}"); do SLURM_ARRAY_TASK_ID=$task sh "$@"; done
      echo 'sbatch: a warning' >&2; echo 42)");
  }

  void program(const std::string& name, const std::string& script) const {
    fs::permissions(write("bin/" + name, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
  }

  Exit sweep(const std::string& options = "") const {
    return laegis("sweep study.toml --slurm --out out " + options, on_path);
  }
};

TEST_CASE("a real Slurm gives the same bytes as a local sweep") {
  const char* asked = std::getenv("LAEGIS_TEST_SLURM");
  if (asked == nullptr || std::string_view{asked} != "1") {
    return skip("this submits a job; set LAEGIS_TEST_SLURM=1 to allow it");
  }
  const Folder folder;
  write_study(folder);
  check_same_as_local(folder, "SQUEUE_PARTITION=elsewhere SQUEUE_NAMES=other");
}

TEST_CASE("runs share tasks to stay within the array limit and names stay text") {
  const MockSlurm slurm;
  check_same_as_local(slurm, MockSlurm::on_path);
  CHECK(slurm.read("arrays") == "--array=0-2\n");
}

TEST_CASE("only missing runs are submitted and within max_array_tasks") {
  const MockSlurm slurm;
  REQUIRE(slurm.laegis("sweep study.toml --out out --set seed=1").status == 0);
  CHECK(slurm.sweep("-j 5").status == 0);
  CHECK(slurm.sweep().status == 0);
  slurm.program("scontrol", "echo 'MaxArraySize = 9\nSchedulerParameters = a,max_array_tasks=1'");
  CHECK(slurm.sweep("--set driver.batch_size=8").status == 0);
  CHECK(slurm.read("arrays") == "--array=0-1%5\n--array=0-0\n");
}

TEST_CASE("a sweep stays within an account's limit of submitted jobs") {
  const MockSlurm slurm;
  fs::rename(slurm.path("bin/sbatch"), slurm.path("bin/accept"));
  const std::string refusal = "echo 'sbatch: error: AssocMaxSubmitJobLimit' >&2; exit 1";
  slurm.program("sbatch", refusal);
  CHECK(contains(slurm.sweep().err, "refused even one more job"));
  slurm.program("sbatch", "[ $2 = --array=0-0 ] && exec accept \"$@\"; " + refusal);
  check_same_as_local(slurm, MockSlurm::on_path);
}

TEST_CASE("the user's filters for squeue do not hide the job") {
  const MockSlurm slurm;
  slurm.program("squeue", "env | grep '^SQUEUE_\\|^SLURM_CONF' >variables; echo state=COMPLETED");
  slurm.laegis("sweep study.toml --slurm --out out",
               "SQUEUE_USERS=x SLURM_CONF=y " + std::string{MockSlurm::on_path});
  CHECK(slurm.read("variables") == "SLURM_CONF=y\n");
}

TEST_CASE("a node gives the warnings that a local run gives") {
  const MockSlurm slurm;
  slurm.write("bare.toml", "cpu.cores = 8\n");
  slurm.write("study.toml", "[set]\npreset = 'bare.toml'\nworkload.footprint = "
                            "'1MiB'\n[axes]\ngpu.remote.requests = [1]\n");
  check_same_as_local(slurm, MockSlurm::on_path);
  CHECK(contains(slurm.read("local/report.html"), "had no effect"));
}

TEST_CASE("a missing or silent or refusing Slurm gives a clear error") {
  const MockSlurm slurm;
  const auto check_refused = [](const Folder::Exit& exit, const std::string& message) {
    CAPTURE(exit.err);
    CHECK(exit.status == 2);
    CHECK(contains(exit.err, message));
  };
  check_refused(slurm.laegis("sweep study.toml --slurm --out out", "PATH=$PWD"),
                "sbatch is not on PATH");
  CHECK_FALSE(fs::exists(slurm.path("out")));
  slurm.program("sbatch", "echo 'invalid partition' >&2; exit 1");
  check_refused(slurm.sweep(), "sbatch refused the job: invalid partition");
  slurm.program("scontrol", "echo 'MaxArraySize = 0'");
  check_refused(slurm.sweep(), "does not allow job arrays");
  slurm.program("scontrol", "echo 'no controller' >&2; exit 1");
  check_refused(slurm.sweep(), "no controller");
}

TEST_CASE("runs that a job leaves undone are recorded with its state") {
  const MockSlurm slurm;
  slurm.program("sbatch", "shift 2; SLURM_ARRAY_TASK_ID=1 sh \"$@\"; echo 42");
  slurm.program("squeue", "echo state=COMPLETED; echo state=TIMEOUT");
  const Folder::Exit exit = slurm.sweep();
  CHECK(exit.status == 1);
  CHECK(contains(exit.err, "Slurm job 42 (COMPLETED, TIMEOUT) ended without this run"));
  CHECK(contains(exit.err, "3 of 4 runs"));
}

TEST_CASE("a node with another program gives no result") {
  const MockSlurm slurm;
  slurm.program("sbatch", R"(cp "$4" rebuilt; echo >>rebuilt
    SLURM_ARRAY_TASK_ID=0 sh "$3" ./rebuilt "$5"; echo 42)");
  const Folder::Exit exit = slurm.sweep();
  CHECK(contains(exit.err, "is not the one that submitted the job"));
  CHECK(contains(exit.err, "4 of 4 runs"));
}

TEST_CASE("a signal cancels the job") {
  const MockSlurm slurm;
  slurm.program("sbatch", "echo '42;other'");
  slurm.program("squeue", "kill -TERM $PPID; echo state=RUNNING");
  CHECK(slurm.sweep().status != 0);
  CHECK(slurm.read("cancelled") == "42 --clusters=other\n");
}

} // namespace
} // namespace laegis::test

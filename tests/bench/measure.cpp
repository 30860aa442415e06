#include "tests/bench/measure.h"

#include "models/base/util/text.h"

#include <nlohmann/json.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace laegis::bench {
namespace {

namespace fs = std::filesystem;

/// A file or a folder that is removed with this.
struct Scratch {
  explicit Scratch(const std::string& name)
      : path(fs::temp_directory_path() / ("laegis-bench-" + std::to_string(getpid()) + name)) {}
  ~Scratch() { fs::remove_all(path); }

  fs::path path;
};

Sample in_process(const std::string& name, const std::function<void()>& body) {
  std::fflush(stdout);
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error(name + " failed");
  }
  const auto seconds_of = [](timeval time) {
    return std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
  };
  return {std::chrono::steady_clock::now() - start,
          seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
          1_KiB * static_cast<Count>(usage.ru_maxrss)};
}

[[noreturn]] void execute(std::vector<std::string> words) {
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  if (std::freopen("/dev/null", "w", stdout) != nullptr) {
    execv(argv[0], argv.data());
  }
  _exit(127);
}

} // namespace

Job native(std::function<std::string()> body) {
  return [body = std::move(body)] {
    const Scratch hash{".txt"};
    Sample sample = in_process("a native job", [&] { std::ofstream{hash.path} << body(); });
    std::ifstream{hash.path} >> sample.output_sha256;
    return sample;
  };
}

Job program(const std::vector<std::string>& sets, bool traced) {
  return [=] {
    const Scratch json{".json"};
    const Scratch trace{".trace"};
    std::vector<std::string> words{LAEGIS_PROGRAM, "run", "--json", json.path};
    for (const std::string& set : sets) {
      words.insert(words.end(), {"--set", set});
    }
    if (traced) {
      words.insert(words.end(), {"--trace", trace.path});
    }
    Sample sample = in_process(join(words, " "), [&] { execute(words); });
    const auto result = nlohmann::json::parse(std::ifstream{json.path});
    sample.simulated = std::chrono::nanoseconds{result.at("time_ns").get<std::int64_t>()};
    result.at("counters").get_to(sample.counters);
    if (result.at("config").at("data") == "real" && !result.contains("program")) {
      sample.output_sha256 = result.at("output_sha256"); // null, and so an error, if unchecked
    }
    return sample;
  };
}

Job command(const std::string& executable, const std::vector<std::string>& arguments) {
  return [=] {
    const Scratch out{".out"};
    std::vector<std::string> words{executable.empty() ? LAEGIS_PROGRAM : executable};
    for (const std::string& argument : arguments) {
      words.push_back(argument == "OUT" ? out.path.string() : argument);
    }
    return in_process(join(words, " "), [&] { execute(words); });
  };
}

Job mean_of(int turns, Job job) {
  return [turns, job = std::move(job)] {
    Sample mean = job();
    for (int turn = 1; turn < turns; ++turn) {
      const Sample next = job();
      mean.wall += next.wall;
      mean.cpu += next.cpu;
    }
    mean.wall /= turns;
    mean.cpu /= turns;
    return mean;
  };
}

void build_cuda(const std::string& source, const std::string& program) {
  in_process("laegis cc", [&] { execute({LAEGIS_PROGRAM, "cc", source, "-o", program}); });
}

std::vector<Sample> fastest(const std::vector<Job>& jobs, int rounds) {
  std::vector<std::vector<Sample>> samples(jobs.size());
  for (int round = 0; round < rounds; ++round) {
    // What fresh memory costs the host depends on what ran before, so the order changes.
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      const std::size_t i = round % 2 == 0 ? turn : jobs.size() - 1 - turn;
      samples[i].push_back(jobs[i]());
    }
  }
  std::vector<Sample> best(jobs.size());
  std::ranges::transform(samples, best.begin(), [](const std::vector<Sample>& each) {
    return std::ranges::min(each, {}, &Sample::wall);
  });
  return best;
}

} // namespace laegis::bench

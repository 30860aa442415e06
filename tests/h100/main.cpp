// Sets the h100 preset beside the measurements of Yang, Sonji and Jog (ISPASS 2025), and exits with
// 1 if it misses a target. docs/validation/h100.md says what the tables are.

#include "models/base/util/text.h"
#include "tests/h100/comparison.h"
#include "tests/support/skip.h"

#include <iostream>

namespace laegis::h100 {
namespace {

bool copies(const Options& options) {
  Measurements rows = options.table("copy_bandwidth");
  std::erase_if(rows, [&](const Measurement& row) {
    return row.at("direction") == "d2d" || (options.quick && number(row, "size_bytes") > 0x1p24);
  });
  std::vector<Setup> setups;
  for (const Measurement& row : rows) {
    setups.push_back(
        options.setup("memcpy", row.at("cc"),
                      {"memory=" + row.at("memory"), "direction=" + row.at("direction"),
                       "size=" + row.at("size_bytes") + "B",
                       // The test flushes the CPU's caches between its pageable copies only.
                       row.at("memory") == "pinned" ? "repeated=true" : "repeated=false"}));
  }
  const std::vector<Json> results = simulate(setups);
  Errors errors{"copy time (us)"};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Measurement& row = rows[i];
    errors.add(fmt::format("CC {} {} {} {}", row.at("cc"), row.at("memory"), row.at("direction"),
                           to_text(Bytes{std::stoull(row.at("size_bytes"))})),
               us(results[i].at("time_ns")), number(row, "time_per_copy_us"));
  }
  return errors.meet(10, 30);
}

Json launch_times(const Options& options, const std::string& cc, const std::string& launches,
                  const std::string& kernel_time) {
  return simulate(
             {options.setup("fusion", cc, {"launches=" + launches, "kernel_time=" + kernel_time})})
      .front()
      .at("four_parts");
}

bool launches(const Options& options) {
  const Measurements applications = where(options.table("app_launch_steady"), {{"uvm", "off"}});
  Errors each{"steady launch of each application (us)"};
  Errors steady{"steady launch, median of the applications (us)"};
  Errors rest{"other costs (us)"};
  for (const std::string cc : {"off", "on"}) {
    const Json first = launch_times(options, cc, "1", "0ns");
    const Json many = launch_times(options, cc, "101", "0ns");
    const auto later = [&](const char* key) {
      return (us(many.at(key)) - us(first.at(key))) / 100;
    };

    const Measurements rows = where(applications, {{"cc", cc}});
    for (const Measurement& row : rows) {
      each.add("CC " + cc + " " + row.at("app"), later("klo_ns"),
               number(row, "later_klo_median_us"));
    }
    steady.add("CC " + cc, later("klo_ns"), median(rows, "later_klo_median_us"));

    // In the other applications a kernel also waits for those before it.
    Measurements on_idle_gpu = rows;
    std::erase_if(on_idle_gpu, [](const Measurement& row) {
      return !std::set<std::string>{"3dconv", "bn", "fdtd-2d", "gramschm", "sc"}.contains(
          row.at("app"));
    });
    rest.add("CC " + cc + " queuing on an idle GPU", later("kqt_ns"),
             median(on_idle_gpu, "later_kqt_median_us"));
    // Launch 0 creates the context too, and launch 100 is the second kernel's first.
    rest.add("CC " + cc + " first launch", us(first.at("klo_ns")),
             median(where(options.table("launch_sequence"), {{"cc", cc}, {"launch_index", "100"}}),
                    "klo_us"));
  }
  each.print();
  const bool met = steady.meet(15, 15);
  return rest.meet(15, 15) && met;
}

bool fusion(const Options& options) {
  const Measurements rows = options.table("fusion");
  const std::string kernel_time = "13107.2ms";
  Errors errors{"launch calls after the first (us)"};
  for (const std::string cc : {"off", "on"}) {
    const double first = us(launch_times(options, cc, "1", kernel_time).at("klo_ns"));
    for (const std::string count : {"2", "4", "8", "16", "32", "64", "128"}) {
      errors.add(fmt::format("CC {} {} launches", cc, count),
                 us(launch_times(options, cc, count, kernel_time).at("klo_ns")) - first,
                 median(where(rows, {{"cc", cc}, {"launches", count}}), "later_klo_total_us"));
    }
  }
  errors.print();
  return true;
}

bool overlap(const Options& options) {
  constexpr double us_per_nominal_ms = 1024; // as the measured sleep kernels lasted
  Measurements rows = options.table("overlap");
  if (options.quick) {
    rows = where(rows, {{"total_size_mb", "16"}, {"nominal_kernel_ms", "1"}});
  }
  std::vector<Setup> setups;
  for (const Measurement& row : rows) {
    for (const std::string sequential : {"true", "false"}) {
      setups.push_back(options.setup(
          "overlap", row.at("cc"),
          {"size=" + row.at("total_size_mb") + "MiB", "streams=" + row.at("streams"),
           fmt::format("kernel_time={}us", us_per_nominal_ms * number(row, "nominal_kernel_ms")),
           "sequential=" + sequential}));
    }
  }
  const std::vector<Json> results = simulate(setups);
  Errors in_turn{"sequential (ms)"};
  Errors in_streams{"in streams (ms)"};
  Errors speedup{"speedup from streams"};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Measurement& row = rows[i];
    const std::string label =
        fmt::format("CC {} {} MiB {} ms {} streams", row.at("cc"), row.at("total_size_mb"),
                    row.at("nominal_kernel_ms"), row.at("streams"));
    const double sequential = ms(results[2 * i].at("time_ns"));
    const double overlapped = ms(results[2 * i + 1].at("time_ns"));
    in_turn.add(label, sequential, number(row, "sequential_ms"));
    in_streams.add(label, overlapped, number(row, "overlapped_ms"));
    speedup.add(label, sequential / overlapped,
                number(row, "sequential_ms") / number(row, "overlapped_ms"));
  }
  const std::array met{in_turn.meet(10, 30), in_streams.meet(10, 30), speedup.meet(10, 30)};
  return std::ranges::count(met, false) == 0;
}

/// What CC costs a step, here and as measured.
class StepCosts {
public:
  explicit StepCosts(const Options& options) : options_(options) {}

  /// `rows` has the measured `rate` of items, with CC off and on.
  void add(const std::string& label, const std::string& workload, Sets keys,
           const Measurements& rows, const std::string& rate) {
    const double batch = median(rows, "batch");
    keys.push_back(fmt::format("batch={}", batch));
    const std::vector<Json> ours =
        simulate({options_.setup(workload, "off", keys), options_.setup(workload, "on", keys)});
    const auto measured = [&](const char* cc) {
      return 1e3 * batch / median(where(rows, {{"cc", cc}}), rate);
    };
    rows_.push_back({fmt::format("{}, batch {}", label, batch)});
    add_cells(ms(ours[0].at("time_ns")), ms(ours[1].at("time_ns")));
    add_cells(measured("off"), measured("on"));
  }

  void print() const { fmt::print("{}\n", cli::table(rows_, "lrrrrrr")); }

private:
  void add_cells(double off, double on) {
    rows_.back().insert(rows_.back().end(),
                        {fmt::format("{:.2f}", off), fmt::format("{:+.2f}", on - off),
                         fmt::format("{:.1f}%", 100 * (1 - off / on))});
  }

  const Options& options_;
  std::vector<cli::Row> rows_{{"a step (ms)", "ours", "CC", "loss", "measured", "CC", "loss"}};
};

bool steps(const Options& options) {
  StepCosts costs{options};
  const Measurements vgg = where(options.table("cnn_training"), {{"model", "vgg16"}});
  for (const Measurement& row : where(vgg, {{"cc", "off"}})) {
    const std::string& precision = row.at("precision");
    costs.add("VGG16 " + precision, "cnn-training", {"precision=" + precision},
              where(vgg, {{"batch", row.at("batch")}, {"precision", precision}}),
              "mean_images_per_s");
  }
  // Prompts of 128 tokens and answers of 150 make a mean context of about 200.
  const Measurements llama = where(options.table("llm_inference"), {{"input_tokens", "128"}});
  for (const std::string backend : {"vllm", "hf"}) {
    for (const std::string precision : {"bf16", "int4"}) {
      for (const std::string batch : {"1", "8", "32", "128"}) {
        costs.add(fmt::format("Llama {} {}", backend, precision), "llm-decode",
                  {"precision=" + precision, backend == "vllm" ? "graph=true" : "graph=false"},
                  where(llama, {{"backend", backend},
                                {"weights", precision == "bf16" ? "16bit" : "awq4"},
                                {"batch", batch}}),
                  "tokens_per_s");
      }
    }
  }
  costs.print();
  return true;
}

/// Each returns whether its targets are met, if it has any.
const std::map<std::string, bool (*)(const Options&)> comparisons{
    {"copies", copies}, {"launches", launches}, {"fusion", fusion},  {"overlap", overlap},
    {"steps", steps},   {"gemm", gemm},         {"managed", managed}};

int compare(const Sets& arguments) {
  Sets names;
  for (const auto& comparison : comparisons) {
    names.push_back(comparison.first);
  }
  Options options;
  Sets chosen;
  for (const std::string& argument : arguments) {
    if (argument == "--quick") {
      options.quick = true;
    } else if (argument.starts_with("--data=")) {
      options.data = argument.substr(argument.find('=') + 1);
    } else if (argument.find('=') != std::string::npos) {
      options.sets.push_back(argument);
    } else if (comparisons.contains(argument)) {
      chosen.push_back(argument);
    } else {
      throw std::runtime_error(unknown_choice("comparison", argument, names));
    }
  }
  if (chosen != Sets{"gemm"} && !std::filesystem::is_directory(options.data)) {
    std::cerr << "h100_errors: the measurements are not in " << options.data
              << "; use --data=DIR\n";
    return test::skip_status;
  }
  bool met = true;
  for (const std::string& name : chosen.empty() ? names : chosen) {
    met = comparisons.at(name)(options) && met;
    std::fflush(stdout);
  }
  return met ? 0 : 1;
}

} // namespace
} // namespace laegis::h100

int main(int argc, char* argv[]) {
  try {
    return laegis::h100::compare({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "h100_errors: " << error.what() << '\n';
    return 2;
  }
}

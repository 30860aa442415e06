#include "tests/bench/profiles.h"

#include <fmt/os.h>
#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <memory>

namespace laegis::bench {
namespace {

/// Times are in nanoseconds.
struct Row {
  bool is_kernel;
  Count name; // an index into `names`
  Count start;
  Count duration;
  Count correlation;
};

constexpr std::array names{"cudaLaunchKernel", "cudaDeviceSynchronize", "step"};

void for_each_row(Count launches, const std::function<void(const Row&)>& visit) {
  Count now = 0;
  Count correlation = 0;
  for (Count launch = 1; launch <= launches; ++launch) {
    visit({false, 0, now, 5000, ++correlation});
    visit({true, 2, now + 7000, 3000, correlation});
    now += 8000;
    if (launch % 100 == 0) {
      visit({false, 1, now, 4000, ++correlation});
      now += 5000;
    }
  }
}

void write_csv(const std::string& api, const std::string& gpu, Count launches) {
  auto calls = fmt::output_file(api);
  auto work = fmt::output_file(gpu);
  calls.print("Start (ns),Duration (ns),CorrID,Name,Tid\n");
  work.print("Start (ns),Duration (ns),CorrId,Name,Strm\n");
  for_each_row(launches, [&](const Row& row) {
    (row.is_kernel ? work : calls)
        .print("{},{},{},{},7\n", row.start, row.duration, row.correlation, names.at(row.name));
  });
}

void write_json(const std::string& path, Count launches) {
  auto file = fmt::output_file(path);
  file.print(R"({{"traceEvents": [{{}})");
  for_each_row(launches, [&](const Row& row) {
    file.print(R"(,{{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 7, "ts": {}, )"
               R"("dur": {}, "args": {{"correlation": {}, "stream": 7, "device": 0}}}})",
               row.is_kernel ? "kernel" : "cuda_runtime", names.at(row.name), row.start / 1000,
               row.duration / 1000, row.correlation);
  });
  file.print("]}}");
}

void write_sqlite(const std::string& path, Count launches) {
  std::filesystem::remove(path);
  sqlite3* opened = nullptr;
  sqlite3_open(path.c_str(), &opened);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database{opened, sqlite3_close};
  const auto execute = [&](const std::string& sql) {
    if (sqlite3_exec(opened, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
      throw std::runtime_error(path + ": " + sqlite3_errmsg(opened));
    }
  };
  execute(
      "BEGIN; CREATE TABLE StringIds(id, value);"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, correlationId, nameId, globalTid);"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, correlationId, shortName, streamId)");
  for (std::size_t id = 0; id < names.size(); ++id) {
    execute(fmt::format("INSERT INTO StringIds VALUES({}, '{}')", id, names.at(id)));
  }
  for_each_row(launches, [&](const Row& row) {
    execute(fmt::format("INSERT INTO CUPTI_ACTIVITY_KIND_{} VALUES({}, {}, {}, {}, 7)",
                        row.is_kernel ? "KERNEL" : "RUNTIME", row.start, row.start + row.duration,
                        row.correlation, row.name));
  });
  execute("COMMIT");
}

} // namespace

std::vector<std::string> write_profile(const std::string& stem, std::string_view format,
                                       Count launches) {
  const std::string path = fmt::format("{}.{}", stem, format);
  if (format == "csv") {
    const std::string gpu = stem + ".gpu.csv";
    write_csv(path, gpu, launches);
    return {"workload.model=nsys", "workload.api_trace=" + path, "workload.gpu_trace=" + gpu};
  }
  format == "json" ? write_json(path, launches) : write_sqlite(path, launches);
  return {"workload.model=profile", "workload.trace=" + path};
}

} // namespace laegis::bench

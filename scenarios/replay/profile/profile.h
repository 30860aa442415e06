#pragma once

#include "scenarios/replay/common/csv_table.h"
#include "scenarios/replay/profile/nsys_functions.h"

#include <map>
#include <set>

/// The two reports of Nsight Systems that the `nsys` workload replays.
namespace laegis::nsys {

/// A copy between host and device memory.
struct Copy {
  Bytes size;
  bool upload = false;
  bool pinned = false;
};

/// A row of `cuda_gpu_trace`.
struct GpuWork {
  enum class Kind : std::uint8_t { kernel, copy, memset, device_copy, migration, other };

  Kind kind = Kind::kernel;
  std::string_view name; // lives as long as its reader
  Time start{};
  Time end{};
  Count correlation = 0; // 0 if it has none
  Count stream = 0;
  Copy copy{};
  bool touches_managed_memory = false;
  Count line = 0;
};

/// A row of `cuda_api_trace`.
struct Call {
  const Function* function = nullptr; // lives as long as its reader
  Time start{};
  Time end{};
  Count result = 0;
  Count correlation = 0;
  Count thread = 0;
  Count line = 0;
  std::vector<GpuWork> work{}; // what it gave the GPU, in the order in which that began
};

/// A column, and how many picoseconds, bytes or bytes a second its unit is.
struct ScaledColumn {
  CsvTable::Column column;
  double scale;
};

/// What both reports have.
class Report {
public:
  const std::filesystem::path& path() const { return table_.path(); }
  Count line() const { return table_.line(); }
  [[noreturn]] void refuse_at(Count line, std::string_view cause) const;

protected:
  explicit Report(const std::filesystem::path& path);

  std::pair<Time, Time> interval() const;
  std::string_view name() const;
  Count correlation() const { return number_or_zero(correlation_); }
  bool is_blank(const std::optional<CsvTable::Column>& column) const;
  Count number_or_zero(const std::optional<CsvTable::Column>& column) const;

  CsvTable& table() { return table_; }
  const CsvTable& table() const { return table_; }

private:
  CsvTable table_;
  ScaledColumn start_;
  ScaledColumn duration_;
  CsvTable::Column name_;
  std::optional<CsvTable::Column> correlation_;
};

class ApiReport : public Report {
public:
  explicit ApiReport(const std::filesystem::path& path);
  std::optional<Call> next();

private:
  std::optional<CsvTable::Column> result_;
  std::optional<CsvTable::Column> process_;
  std::optional<CsvTable::Column> thread_;
  std::map<std::string, Function, std::less<>> functions_;
  std::optional<Count> first_process_;
  Time latest_start_{};
};

class GpuReport : public Report {
public:
  explicit GpuReport(const std::filesystem::path& path);
  std::optional<GpuWork> next();

  /// The names of those in the rows so far.
  const std::set<std::string, std::less<>>& devices() const { return devices_; }

private:
  void read_transfer(GpuWork& work) const;
  std::string memory(const std::optional<CsvTable::Column>& side) const;
  Bytes size(Time duration) const;

  std::optional<ScaledColumn> bytes_;
  std::optional<ScaledColumn> throughput_;
  std::optional<CsvTable::Column> source_;
  std::optional<CsvTable::Column> destination_;
  std::optional<CsvTable::Column> stream_;
  std::optional<CsvTable::Column> device_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> devices_;
};

} // namespace laegis::nsys

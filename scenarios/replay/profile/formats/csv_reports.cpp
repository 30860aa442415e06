// The reports cuda_api_trace and cuda_gpu_trace of `nsys stats`.
#include "models/base/util/background_job.h"
#include "models/base/util/text.h"
#include "scenarios/replay/common/csv_table.h"
#include "scenarios/replay/profile/formats/profile.h"

#include <algorithm>
#include <cmath>

namespace laegis::nsys {
namespace {

using Units = std::vector<std::pair<std::string_view, double>>;

const Units time_units{{"ns", 1e3}, {"us", 1e6},   {"ms", 1e9},   {"s", 1e12},
                       {"µs", 1e6}, {"μs", 1e6},   {"nsec", 1e3}, {"usec", 1e6},
                       {"", 1e3},   {"msec", 1e9}, {"sec", 1e12}};
const Units size_units{{"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9}, {"", 1},
                       {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"bytes", 1}};

/// A column, and how many picoseconds, bytes or bytes a second its unit is.
struct ScaledColumn {
  CsvTable::Column column;
  double scale;
};

ScaledColumn scaled(const CsvTable& table, const CsvTable::Column& column, std::string_view unit,
                    const Units& units) {
  const auto found = std::ranges::find(units, normalised(unit), &Units::value_type::first);
  if (found == units.end()) {
    table.refuse(column, excerpt(column.unit) + " is not a unit that Nsight Systems writes here");
  }
  return {column, found->second};
}

ScaledColumn time_column(const CsvTable& table, std::string_view name) {
  const CsvTable::Column column = table.column(name);
  return scaled(table, column, column.unit, time_units);
}

std::optional<ScaledColumn> bytes_column(const CsvTable& table) {
  const std::optional<CsvTable::Column> column = table.find("Bytes");
  return column ? std::optional{scaled(table, *column, column->unit, size_units)} : std::nullopt;
}

std::optional<ScaledColumn> throughput_column(const CsvTable& table) {
  for (const char* name : {"Throughput", "Thru"}) {
    if (const std::optional<CsvTable::Column> column = table.find(name)) {
      std::string unit = normalised(column->unit);
      if (!unit.ends_with("/s") && !unit.ends_with("ps")) {
        table.refuse(*column, "it needs a unit such as MB/s");
      }
      unit.resize(unit.size() - 2);
      return scaled(table, *column, unit, size_units);
    }
  }
  return std::nullopt;
}

/// What both reports have.
class Report : public CsvTable {
public:
  explicit Report(const std::string& path)
      : CsvTable(path, {"Start", "Duration", "Name", "CorrId"}),
        start_(time_column(*this, "Start")), duration_(time_column(*this, "Duration")),
        name_(column("Name")), correlation_(column("CorrId")) {}

  template <class Row>
  Row common_fields() const {
    Row row;
    row.start = time(start_);
    row.end = row.start + time(duration_);
    row.correlation = id_or_zero(correlation_);
    row.row = static_cast<Id>(line());
    return row;
  }

  std::string_view name() const {
    if (text(name_).empty()) {
      refuse(name_, "the cell is empty");
    }
    return text(name_);
  }

  bool is_blank(const std::optional<Column>& cell) const {
    return !cell || text(*cell).empty() || text(*cell) == "None";
  }

  Id id_or_zero(const std::optional<Column>& cell) const {
    return is_blank(cell) ? 0 : static_cast<Id>(whole_number(*cell));
  }

private:
  Time time(const ScaledColumn& cell) const {
    const double picoseconds = number(cell.column) * cell.scale;
    if (picoseconds > static_cast<double>(longest_profile.count())) {
      refuse(cell.column, "this is more than 24 hours; times must count from the start of "
                          "the profile, in the unit that the header names");
    }
    return Time{std::llround(picoseconds)};
  }

  ScaledColumn start_;
  ScaledColumn duration_;
  Column name_;
  std::optional<Column> correlation_;
};

void read_calls(const std::string& path, Profile& profile) {
  Report report{path};
  if (report.find("Strm") || report.find("GrdX")) {
    report.refuse("this is a cuda_gpu_trace report, and workload.api_trace takes cuda_api_trace; "
                  "are the two files swapped?");
  }
  const auto result = report.find("Result");
  const auto process = report.find("Pid");
  const auto thread = report.find("Tid");
  while (report.next()) {
    auto call = report.common_fields<Call>();
    call.result = report.id_or_zero(result);
    call.process = report.id_or_zero(process);
    call.thread = report.id_or_zero(thread);
    profile.add(call, report.name());
  }
}

class GpuReport : Report {
public:
  explicit GpuReport(const std::string& path)
      : Report(path), bytes_(bytes_column(*this)), throughput_(throughput_column(*this)),
        source_(find("SrcMemKd")), destination_(find("DstMemKd")) {
    if (find("Result") || find("Tid")) {
      refuse("this is a cuda_api_trace report, and workload.gpu_trace takes cuda_gpu_trace; "
             "are the two files swapped?");
    }
  }

  void read(Profile& profile) {
    const auto stream = find("Strm");
    const auto device = find("Device");
    while (next()) {
      auto work = common_fields<GpuWork>();
      work.stream = id_or_zero(stream);
      if (name().starts_with('[')) {
        read_transfer(work);
      } else if (!is_blank(source_)) {
        refuse("this row moves memory, so its name should be like [CUDA memcpy "
               "Host-to-Device], and is " +
               excerpt(name()));
      }
      if (!is_blank(device)) { // its name has its number
        work.gpu = profile.gpu_of(0, text(*device), text(*device));
      }
      profile.add(work, name());
    }
  }

private:
  void read_transfer(GpuWork& work) const;
  std::string memory(const std::optional<Column>& side) const;
  Bytes size(Time duration) const;

  std::optional<ScaledColumn> bytes_;
  std::optional<ScaledColumn> throughput_;
  std::optional<Column> source_;
  std::optional<Column> destination_;
};

void GpuReport::read_transfer(GpuWork& work) const {
  using enum GpuWork::Kind;
  if (name().find(']') == std::string_view::npos) {
    refuse("the name " + excerpt(name()) + " is cut short");
  }
  classify_transfer(name(), work);
  if (work.kind != copy && work.kind != device_copy && work.kind != peer_copy) {
    return;
  }
  const std::string source = memory(source_);
  const std::string destination = memory(destination_);
  work.touches_managed_memory = source == "managed" || destination == "managed";
  if (!bytes_ || !source_ || !destination_) {
    refuse("a copy needs the columns Bytes, SrcMemKd and DstMemKd");
  }
  work.copy.size = size(work.end - work.start);
  work.copy.pinned = work.kind == copy && (work.copy.upload ? source : destination) == "pinned";
}

std::string GpuReport::memory(const std::optional<CsvTable::Column>& side) const {
  static const std::vector<std::string> kinds{"pageable",      "pinned",        "device",
                                              "array",         "managed",       "unknown",
                                              "device static", "managed static"};
  std::string kind = is_blank(side) ? "unknown" : normalised(text(*side));
  if (std::ranges::find(kinds, kind) == kinds.end()) {
    refuse(*side, excerpt(text(*side)) + " is none of " + join(kinds));
  }
  return kind;
}

// Bytes has three decimals, so for a small copy the throughput holds more digits of the size. For
// a large one it holds fewer.
Bytes GpuReport::size(Time duration) const {
  const auto& [column, unit] = *bytes_;
  double bytes =
      unit * (column.unit.empty() ? static_cast<double>(whole_number(column)) : number(column));
  if (bytes < unit && throughput_ && !is_blank(throughput_->column)) {
    const double moved = number(throughput_->column) * throughput_->scale *
                         std::chrono::duration<double>{duration}.count();
    bytes = bytes == 0 || std::abs(moved - bytes) <= unit / 1000 ? moved : bytes;
  }
  if (bytes > static_cast<double>(largest_transfer.value)) {
    refuse(column, "no GPU holds a copy of this size");
  }
  return std::max(Bytes{static_cast<Count>(std::llround(bytes))}, 1_B);
}

} // namespace

Profile read_csv_reports(const std::string& api_trace, const std::string& gpu_trace) {
  Profile profile{{api_trace}, {gpu_trace}};
  Profile of_gpu{{api_trace}, {gpu_trace}};
  BackgroundJob job;
  job.start([&] { GpuReport{gpu_trace}.read(of_gpu); });
  read_calls(api_trace, profile);
  job.finish();
  profile.take_work_of(std::move(of_gpu));
  return profile;
}

} // namespace laegis::nsys

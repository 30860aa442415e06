#include "scenarios/replay/profile/nsys_rows.h"

#include "models/base/util/errors.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace laegis::nsys {
namespace {

using Units = std::vector<std::pair<std::string_view, double>>;

const Units time_units{{"ns", 1e3}, {"us", 1e6},   {"ms", 1e9},   {"s", 1e12},
                       {"µs", 1e6}, {"μs", 1e6},   {"nsec", 1e3}, {"usec", 1e6},
                       {"", 1e3},   {"msec", 1e9}, {"sec", 1e12}};
const Units size_units{{"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9}, {"", 1},
                       {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"bytes", 1}};

constexpr Time longest_trace = 24h;
constexpr Bytes largest_transfer = 1024_GiB;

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

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool is_upload(std::string_view name) {
  return mentions(name, {"host-to-device", "host-to-array", "htod", "htoa"});
}

GpuWork::Kind kind_of_transfer(std::string_view name) {
  using enum GpuWork::Kind;
  if (mentions(name, {"unified"})) {
    return migration;
  }
  if (mentions(name, {"memset"})) {
    return memset;
  }
  if (is_upload(name) || mentions(name, {"device-to-host", "array-to-host", "dtoh", "atoh"})) {
    return copy;
  }
  return mentions(name, {"memcpy"}) && !mentions(name, {"host", "htoh"}) ? device_copy : other;
}

std::string_view intern(std::set<std::string, std::less<>>& names, std::string_view name) {
  const auto found = names.find(name);
  return found != names.end() ? *found : *names.emplace(name).first;
}

} // namespace

Report::Report(const std::filesystem::path& path)
    : table_(path, {"Start", "Duration", "Name", "CorrId"}), start_(time_column(table_, "Start")),
      duration_(time_column(table_, "Duration")), name_(table_.column("Name")),
      correlation_(table_.column("CorrId")) {}

void Report::refuse_at(Count line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", path().string(), line, cause));
}

std::pair<Time, Time> Report::interval() const {
  const auto time = [&](const ScaledColumn& each) {
    const double picoseconds = table_.number(each.column) * each.scale;
    if (picoseconds > static_cast<double>(longest_trace.count())) {
      table_.refuse(each.column, "this is more than 24 hours; times must count from the start of "
                                 "the profile, in the unit that the header names");
    }
    return Time{std::llround(picoseconds)};
  };
  const Time start = time(start_);
  return {start, start + time(duration_)};
}

std::string_view Report::name() const {
  if (table_.text(name_).empty()) {
    table_.refuse(name_, "the cell is empty");
  }
  return table_.text(name_);
}

bool Report::is_blank(const std::optional<CsvTable::Column>& column) const {
  return !column || table_.text(*column).empty() || table_.text(*column) == "None";
}

Count Report::number_or_zero(const std::optional<CsvTable::Column>& column) const {
  if (is_blank(column)) {
    return 0;
  }
  // A data frame saves whole numbers so, once a column has an empty cell.
  const std::string_view cell = table_.text(*column);
  return cell.ends_with(".0") && cell.size() < 18 ? static_cast<Count>(table_.number(*column))
                                                  : table_.whole_number(*column);
}

ApiReport::ApiReport(const std::filesystem::path& path)
    : Report(path), result_(table().find("Result")), process_(table().find("Pid")),
      thread_(table().find("Tid")) {
  if (table().find("Strm") || table().find("GrdX")) {
    table().refuse("this is a cuda_gpu_trace report, and workload.api_trace takes cuda_api_trace; "
                   "are the two files swapped?");
  }
}

std::optional<Call> ApiReport::next() {
  if (!table().next()) {
    return std::nullopt;
  }
  const auto [start, end] = interval();
  if (start < std::exchange(latest_start_, start)) {
    table().refuse("this call starts before the one above it; the rows must be sorted by Start");
  }
  const Count process = number_or_zero(process_);
  if (process != first_process_.value_or(process)) {
    table().refuse(fmt::format("this call is of process {} and the earlier ones are of {}, whose "
                               "GPU work cannot be told apart; profile one process",
                               process, *first_process_));
  }
  first_process_ = process;
  auto known = functions_.find(name());
  if (known == functions_.end()) {
    known = functions_.emplace(name(), name()).first;
  }
  return Call{.function = &known->second,
              .start = start,
              .end = end,
              .result = number_or_zero(result_),
              .correlation = correlation(),
              .thread = number_or_zero(thread_),
              .line = line()};
}

GpuReport::GpuReport(const std::filesystem::path& path)
    : Report(path), bytes_(bytes_column(table())), throughput_(throughput_column(table())),
      source_(table().find("SrcMemKd")), destination_(table().find("DstMemKd")),
      stream_(table().find("Strm")), device_(table().find("Device")) {
  if (table().find("Result") || table().find("Tid")) {
    table().refuse("this is a cuda_api_trace report, and workload.gpu_trace takes cuda_gpu_trace; "
                   "are the two files swapped?");
  }
}

std::optional<GpuWork> GpuReport::next() {
  if (!table().next()) {
    return std::nullopt;
  }
  const auto [start, end] = interval();
  GpuWork work{.name = intern(names_, name()),
               .start = start,
               .end = end,
               .correlation = correlation(),
               .stream = number_or_zero(stream_),
               .line = line()};
  if (work.name.starts_with('[')) {
    read_transfer(work);
  } else if (!is_blank(source_)) {
    table().refuse("this row moves memory, so its name should be like [CUDA memcpy "
                   "Host-to-Device], and is " +
                   excerpt(work.name));
  }
  if (!is_blank(device_)) {
    intern(devices_, table().text(*device_));
  }
  return work;
}

void GpuReport::read_transfer(GpuWork& work) const {
  if (work.name.find(']') == std::string_view::npos) {
    table().refuse("the name " + excerpt(work.name) + " is cut short");
  }
  const std::string name = normalised(work.name);
  work.kind = kind_of_transfer(name);
  if (work.kind != GpuWork::Kind::copy && work.kind != GpuWork::Kind::device_copy) {
    return;
  }
  const std::string source = memory(source_);
  const std::string destination = memory(destination_);
  work.touches_managed_memory = source == "managed" || destination == "managed";
  if (work.kind == GpuWork::Kind::copy) {
    if (!bytes_ || !source_ || !destination_) {
      table().refuse("a copy needs the columns Bytes, SrcMemKd and DstMemKd");
    }
    const bool upload = is_upload(name);
    work.copy = {size(work.end - work.start), upload, (upload ? source : destination) == "pinned"};
  }
}

std::string GpuReport::memory(const std::optional<CsvTable::Column>& side) const {
  static const std::vector<std::string> kinds{"pageable",      "pinned",        "device",
                                              "array",         "managed",       "unknown",
                                              "device static", "managed static"};
  std::string kind = is_blank(side) ? "unknown" : normalised(table().text(*side));
  if (std::ranges::find(kinds, kind) == kinds.end()) {
    table().refuse(*side, excerpt(table().text(*side)) + " is none of " + join(kinds));
  }
  return kind;
}

// Bytes has three decimals, so for a small copy the throughput holds more digits of the size. For
// a large one it holds fewer.
Bytes GpuReport::size(Time duration) const {
  const auto& [column, unit] = *bytes_;
  double bytes = unit * (column.unit.empty() ? static_cast<double>(table().whole_number(column))
                                             : table().number(column));
  if (bytes < unit && throughput_ && !is_blank(throughput_->column)) {
    const double moved = table().number(throughput_->column) * throughput_->scale *
                         std::chrono::duration<double>{duration}.count();
    bytes = bytes == 0 || std::abs(moved - bytes) <= unit / 1000 ? moved : bytes;
  }
  if (bytes > static_cast<double>(largest_transfer.value)) {
    table().refuse(column, "no GPU holds a copy of this size");
  }
  return std::max(Bytes{static_cast<Count>(std::llround(bytes))}, 1_B);
}

} // namespace laegis::nsys

#pragma once

#include "scenarios/replay/common/csv_table.h"
#include "scenarios/replay/common/footprint.h"

namespace laegis::traces {

/// One row of a page trace, with the defaults filled in.
struct PageRow {
  static constexpr Count usual_threads = 256;

  bool on_gpu = true;
  AccessType type = AccessType::read;
  TraceAddr address;
  Bytes size; // 0 if the row only computes
  Time compute{};
  std::string_view kernel;
  std::optional<Count> block;
  std::optional<Count> threads;
};

/// Reads the rows of a page trace, which docs/guide/traces.md describes.
class PageRows {
public:
  explicit PageRows(const std::filesystem::path& path);

  /// False at the end of the file.
  bool next();
  const PageRow& row() const { return row_; }
  std::vector<std::string> ignored_columns() const;
  [[noreturn]] void refuse(std::string_view cause) const { table_.refuse(cause); }

private:
  using Column = CsvTable::Column;

  void check_header() const;
  bool filled(const std::optional<Column>& column) const;
  Count quantity(const Column& column, Kind kind, std::string_view text) const;
  bool read_processor() const;
  std::optional<AccessType> read_op() const;
  void read_range();
  Bytes read_size() const;
  Time read_compute() const;
  Count read_threads() const;

  CsvTable table_;
  Column op_;
  Column address_;
  std::optional<Column> size_;
  std::optional<Column> processor_;
  std::optional<Column> kernel_;
  std::optional<Column> block_;
  std::optional<Column> threads_;
  std::optional<Column> compute_;
  Bytes size_unit_ = 1_B;
  Time compute_unit_ = 1ns;
  PageRow row_;
};

} // namespace laegis::traces

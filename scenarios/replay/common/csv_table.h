#pragma once

#include "scenarios/replay/common/line_reader.h"

namespace laegis {

/// A table in a CSV file, read a row at a time:
///
///     CsvTable table{path, {"Start", "Name"}};
///     const CsvTable::Column start = table.column("Start");
///     while (table.next()) { use(table.number(start)); }
///
/// The header is the first line with all the required columns, separated by commas, semicolons or
/// tabs. Names match without regard to case, blanks or a unit in brackets. Empty rows and lines
/// that begin with '#' are skipped. Errors are InputErrors with the file, line, column and cause.
class CsvTable {
public:
  static constexpr Count longest_preamble = 1000; // lines

  struct Column {
    std::size_t index;
    std::string name; // as the file spells it: "Start (ns)"
    std::string unit; // in the file's own case: "ns", or empty
  };

  CsvTable(std::filesystem::path path, const std::vector<std::string>& required);
  CsvTable(CsvTable&&) noexcept;
  ~CsvTable();

  const std::vector<Column>& columns() const { return columns_; }
  /// Both refuse a name that two columns have; `column` also one that none has.
  std::optional<Column> find(std::string_view name) const;
  Column column(std::string_view name) const;

  /// Moves to the next row. False at the end of the file.
  bool next();

  /// A cell of this row, without its quotes and surrounding blanks.
  std::string_view text(const Column& column) const { return cells_.at(column.index); }
  /// Decimal, or hexadecimal after "0x". It may end in ".0".
  Count whole_number(const Column& column) const;
  /// Finite and not negative. Between semicolons, the decimal point may be a comma.
  double number(const Column& column) const;

  const std::filesystem::path& path() const { return lines_.path(); }
  /// Where this row starts, or the header before the first row.
  Count line() const { return line_; }
  [[noreturn]] void refuse(std::string_view cause) const { lines_.refuse_at(line_, cause); }
  [[noreturn]] void refuse(const Column& column, std::string_view cause) const;

private:
  class Parser;

  void find_header(const std::vector<std::string>& required);
  void name_columns();
  void read_row(std::string_view first_line);
  void check_width() const;

  LineReader lines_;
  std::unique_ptr<Parser> parser_;
  char separator_ = ',';
  std::vector<Column> columns_;
  std::vector<std::string> cells_;
  Count line_ = 0;
};

} // namespace laegis

#include "scenarios/replay/common/csv_table.h"

#include "models/base/config/value.h"
#include "models/base/util/text.h"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace laegis {
namespace {

constexpr std::string_view opening_brackets = "([";

/// What a column's name is compared by.
std::string key_of(std::string_view name) {
  std::string key = normalised(name.substr(0, name.find_first_of(opening_brackets)));
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t'; });
  return key;
}

std::string unit_of(std::string_view name) {
  const std::size_t bracket = name.find_first_of(opening_brackets);
  if (bracket == std::string_view::npos) {
    return {};
  }
  std::string unit{name.substr(bracket + 1, name.find_last_of(")]") - bracket - 1)};
  std::erase(unit, ' ');
  return unit;
}

std::vector<std::string> missing_from(const std::vector<std::string>& cells,
                                      std::vector<std::string> names) {
  for (const std::string& cell : cells) {
    std::erase_if(names, [key = key_of(cell)](const auto& name) { return key_of(name) == key; });
  }
  return names;
}

/// A spreadsheet's error, such as #REF!, begins a damaged row and no comment.
bool is_comment(std::string_view line) {
  if (!line.starts_with('#')) {
    return false;
  }
  const std::string_view cell = line.substr(0, line.find_first_of(",;\t"));
  const bool is_error =
      cell.find_first_not_of("#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_!?") == std::string_view::npos &&
      (cell.ends_with('!') || cell.ends_with('?') || cell == "#N/A" || cell.ends_with("###"));
  return !is_error || cell.size() == line.size();
}

} // namespace

/// libcsv, fed a line at a time.
class CsvTable::Parser {
public:
  enum class Row : std::uint8_t { complete, in_quotes, malformed };

  explicit Parser(char separator) {
    csv_init(&state_, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&state_, static_cast<unsigned char>(separator));
    csv_set_term_func(&state_, [](unsigned char c) -> int { return c == '\n'; });
    csv_set_blk_size(&state_, 4096);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&state_); }

  /// Appends the cells that end in `line`.
  Row feed(std::string_view line, std::vector<std::string>& cells) {
    cells_ = &cells;
    complete_ = false;
    if (!parse(line) || !parse("\n")) {
      return Row::malformed;
    }
    return complete_ ? Row::complete : Row::in_quotes;
  }

private:
  bool parse(std::string_view text) {
    return csv_parse(&state_, text.data(), text.size(), end_cell, end_row, this) == text.size();
  }
  static void end_cell(void* text, std::size_t size, void* self) {
    std::string_view cell{static_cast<const char*>(text), size};
    cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
    static_cast<Parser*>(self)->cells_->emplace_back(
        cell.substr(0, cell.find_last_not_of(' ') + 1));
  }
  static void end_row(int /*terminator*/, void* self) {
    static_cast<Parser*>(self)->complete_ = true;
  }

  csv_parser state_{};
  std::vector<std::string>* cells_ = nullptr;
  bool complete_ = false;
};

CsvTable::CsvTable(std::filesystem::path path, const std::vector<std::string>& required)
    : lines_(std::move(path)) {
  find_header(required);
  name_columns();
  parser_ = std::make_unique<Parser>(separator_);
}

CsvTable::CsvTable(CsvTable&&) noexcept = default;
CsvTable::~CsvTable() = default;

void CsvTable::find_header(const std::vector<std::string>& required) {
  std::vector<std::string> fewest_missing = required;
  for (auto line = lines_.next(); line && lines_.number() <= longest_preamble + 1;
       line = lines_.next()) {
    for (const char separator : {',', ';', '\t'}) {
      cells_.clear();
      if (is_comment(*line) || Parser{separator}.feed(*line, cells_) != Parser::Row::complete) {
        continue;
      }
      std::vector<std::string> missing = missing_from(cells_, required);
      if (missing.size() < fewest_missing.size()) {
        fewest_missing = std::move(missing);
        line_ = lines_.number();
      }
      if (fewest_missing.empty()) {
        separator_ = separator;
        return;
      }
    }
  }
  if (line_ != 0) {
    refuse("the header has no column named " + join(fewest_missing, " or "));
  }
  refuse(fmt::format("there is no header with the columns {} (at most {} lines may precede it)",
                     join(required), longest_preamble));
}

void CsvTable::name_columns() {
  while (!cells_.empty() && cells_.back().empty()) {
    cells_.pop_back();
  }
  for (const std::string& name : cells_) {
    columns_.push_back({columns_.size(), name, unit_of(name)});
  }
}

std::optional<CsvTable::Column> CsvTable::find(std::string_view name) const {
  const std::string key = key_of(name);
  std::optional<Column> found;
  for (const Column& column : columns_) {
    if (key_of(column.name) == key) {
      if (found) {
        refuse(column, "the header has this column twice");
      }
      found = column;
    }
  }
  return found;
}

CsvTable::Column CsvTable::column(std::string_view name) const {
  std::optional<Column> found = find(name);
  if (!found) {
    refuse(fmt::format("the header has no column named {}", name));
  }
  return *std::move(found);
}

bool CsvTable::next() {
  while (const auto line = lines_.next()) {
    if (is_comment(*line)) {
      continue;
    }
    read_row(*line);
    if (!std::ranges::all_of(cells_, &std::string::empty)) {
      check_width();
      return true;
    }
  }
  return false;
}

void CsvTable::read_row(std::string_view first_line) {
  line_ = lines_.number();
  cells_.clear();
  Bytes size{first_line.size()};
  Parser::Row row = parser_->feed(first_line, cells_);
  while (row == Parser::Row::in_quotes) {
    const auto more = lines_.next();
    if (!more) {
      refuse("the row is cut short: the file ends inside quotes");
    }
    size += Bytes{more->size() + 1};
    if (size > LineReader::longest_line) {
      refuse("a quote is not closed within the limit of " + to_text(LineReader::longest_line));
    }
    row = parser_->feed(*more, cells_);
  }
  if (row == Parser::Row::malformed) {
    refuse(fmt::format("cell {} has a stray or unclosed quote", cells_.size() + 1));
  }
}

void CsvTable::check_width() const {
  const std::size_t width = columns_.size();
  if (cells_.size() < width) {
    refuse(columns_[cells_.size()],
           fmt::format("the row is cut short: it has {} of {} cells{}", cells_.size(), width,
                       lines_.unterminated() ? ", and the file ends inside it" : ""));
  }
  if (!std::all_of(cells_.begin() + std::ssize(columns_), cells_.end(),
                   [](const std::string& cell) { return cell.empty(); })) {
    refuse(fmt::format("the row has {} cells, but the header has {}", cells_.size(), width));
  }
}

Count CsvTable::whole_number(const Column& column) const {
  const std::string_view cell = text(column);
  const bool is_hex = cell.starts_with("0x") || cell.starts_with("0X");
  // As pandas writes a column with gaps. A longer one may have been rounded on its way.
  constexpr std::size_t longest_exact = 17;
  const bool has_point = cell.ends_with(".0") && cell.size() <= longest_exact;
  const char* last = cell.data() + cell.size() - (has_point ? 2 : 0);
  Count value = 0;
  const auto [end, error] =
      std::from_chars(cell.data() + (is_hex ? 2 : 0), last, value, is_hex ? 16 : 10);
  if (error == std::errc::result_out_of_range) {
    refuse(column, excerpt(cell) + " does not fit in 64 bits");
  }
  if (error != std::errc{} || end != last) {
    refuse(column, cell.empty() ? "the cell is empty"
                                : excerpt(cell) + " is not a whole number of 0 or more");
  }
  return value;
}

double CsvTable::number(const Column& column) const {
  std::string_view cell = text(column);
  std::string with_point;
  if (separator_ == ';') {
    std::ranges::replace_copy(cell, std::back_inserter(with_point), ',', '.');
    cell = with_point;
  }
  const char* last = cell.data() + cell.size();
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value) || value < 0) {
    refuse(column, cell.empty() ? "the cell is empty"
                                : excerpt(text(column)) + " is not a number of 0 or more");
  }
  return value;
}

void CsvTable::refuse(const Column& column, std::string_view cause) const {
  refuse(fmt::format("column {}: {}", excerpt(column.name), cause));
}

} // namespace laegis

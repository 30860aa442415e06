#pragma once

#include "scenarios/replay/common/csv_table.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace laegis::h100 {

/// A row of a table of measurements, by column.
using Measurement = std::map<std::string, std::string>;
using Measurements = std::vector<Measurement>;

inline Measurements read_measurements(const std::filesystem::path& file) {
  CsvTable table{file, {"cc"}};
  Measurements rows;
  while (table.next()) {
    Measurement& row = rows.emplace_back();
    for (const CsvTable::Column& column : table.columns()) {
      row[column.name] = table.text(column);
    }
  }
  return rows;
}

inline double number(const Measurement& row, const std::string& column) {
  return std::stod(row.at(column));
}

/// The rows that have all of these values.
inline Measurements where(Measurements rows, const Measurement& values) {
  std::erase_if(rows, [&](const Measurement& row) { return !std::ranges::includes(row, values); });
  return rows;
}

inline double median(const Measurements& rows, const std::string& column) {
  if (rows.empty()) {
    throw std::runtime_error("the tables lack a row for " + column);
  }
  std::vector<double> values;
  values.reserve(rows.size());
  for (const Measurement& row : rows) {
    values.push_back(number(row, column));
  }
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

} // namespace laegis::h100

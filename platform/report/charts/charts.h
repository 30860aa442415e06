#pragma once

#include "platform/report/charts/canvas.h"

namespace laegis::report {

struct Series {
  std::string name;
  std::string_view colour;
  std::vector<OptionalValue> values{}; // one for each category
};

struct Chart {
  std::string title;
  std::string value_label;
  Unit unit;
  std::vector<std::string> categories{};
  std::vector<Series> series{};
  std::string category_label{};
  bool ends_in_mean = false; // the last category sums up the others
};

/// What a bar carries besides its parts.
struct BarMarks {
  OptionalValue interval{}; // to either side of its end
  OptionalValue reference{};
  std::string note{};
};

/// A horizontal bar for each category, with the series end to end. `marks` may be empty.
Markup bar_chart(const Chart& chart, std::vector<BarMarks> marks = {});
/// A group of columns for each category.
Markup column_chart(const Chart& chart);
/// A line for each series, across evenly spaced categories.
Markup line_chart(const Chart& chart);
/// A row for each series and a column for each category, coloured by value.
Markup heat_table(const Chart& chart);

/// A strip of a timeline, with its series stacked and a value in each for every bin.
struct Lane {
  std::string name;
  std::string measure;
  Unit unit;
  std::vector<Series> series;
};

/// The last bin ends at `end_ms`, and so may be shorter than the others.
Markup lane_chart(const std::string& title, const std::vector<Lane>& lanes, double bin_ms,
                  double end_ms);

/// The sum of the series at `index`, if any has a value there.
OptionalValue total_at(const std::vector<Series>& series, std::size_t index);
/// "category, series: value"
std::string tip_for(const Chart& chart, const Series& series, std::size_t category);

} // namespace laegis::report

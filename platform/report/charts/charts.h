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
  bool fitted = false; // to the reference
};

/// A horizontal bar for each category, with the series end to end. `marks` may be empty.
Drawing bar_chart(const Chart& chart, std::vector<BarMarks> marks = {});
/// A group of columns for each category.
Drawing column_chart(const Chart& chart);
/// A line for each series. The categories lie at `positions`, which ascend.
Drawing line_chart(const Chart& chart, const std::vector<double>& positions);
/// For each category, a bar from `centre` to each series' value.
Drawing range_chart(const Chart& chart, double centre);
/// A row for each series and a column for each category, coloured by value.
Drawing heat_table(const Chart& chart);

/// A strip of a timeline, with its series stacked and a value in each for every bin.
struct Lane {
  std::string name;
  std::string measure;
  Unit unit;
  std::vector<Series> series;
};

/// The last bin ends at `end_ms`, and so may be shorter than the others.
Drawing lane_chart(const std::string& title, const std::vector<Lane>& lanes, double bin_ms,
                   double end_ms);

/// Horizontal rows, each with a name before it and a caption after. In the narrow layout both are
/// above it.
class RowFrame {
public:
  RowFrame(Canvas& canvas, std::vector<std::string> names, std::vector<std::string> captions);

  const Box& plot() const { return plot_; }
  double middle_of(std::size_t row) const;
  /// `end` is where the row's marks end.
  void label(std::size_t row, double end) const;

private:
  Canvas& canvas_;
  std::vector<std::string> names_;
  std::vector<std::string> captions_;
  bool captions_below_; // the names, for want of room beside them
  double pitch_;
  Box plot_;
};

/// The least and the most of a chart's values. Both are 0 if it has none.
std::pair<double, double> extent_of(const Chart& chart);
/// The sum of the series at `index`, if any has a value there.
OptionalValue total_at(const std::vector<Series>& series, std::size_t index);
/// "category, series: value"
std::string tip_for(const Chart& chart, const Series& series, std::size_t category);

} // namespace laegis::report

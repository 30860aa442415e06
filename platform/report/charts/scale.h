#pragma once

#include <string>
#include <vector>

namespace laegis::report {

struct Tick {
  double value;
  std::string label;
};

/// Maps an interval of values onto the pixels from `from` to `to`.
class Scale {
public:
  struct Pixels {
    double from;
    double to;
  };

  /// From and to round numbers that enclose the values, with a tick at each of `most_steps` or
  /// fewer.
  static Scale rounded(double least, double most, Pixels pixels, int most_steps);
  /// From `least` to `most` themselves.
  static Scale exact(double least, double most, Pixels pixels, int most_steps = 10);
  /// The same, with equal ratios equally far apart. Both must be above zero.
  static Scale logarithmic(double least, double most, Pixels pixels);

  double operator()(double value) const;
  double least() const { return least_; }
  double most() const { return most_; }
  std::vector<Tick> ticks() const;
  static std::string label(double tick);

private:
  Scale(double least, double most, Pixels pixels, double step)
      : least_(least), most_(most), pixels_(pixels), step_(step) {}

  double least_;
  double most_;
  Pixels pixels_;
  double step_; // 0 if it is logarithmic
};

/// Whether these values, in ascending order, lie further apart on a logarithmic axis.
bool suits_logarithm(const std::vector<double>& values);

} // namespace laegis::report

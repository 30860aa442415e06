#pragma once

#include "platform/report/charts/scale.h"
#include "platform/report/html/numbers.h"
#include "platform/report/html/page.h"

#include <array>
#include <functional>

namespace laegis::report {

/// Okabe and Ito's colours, then Tol's and two greys: they stay apart for colour-blind readers.
namespace colour {
inline constexpr std::string_view blue = "#0072b2", orange = "#e69f00", green = "#009e73",
                                  red = "#d55e00", sky = "#56b4e9", pink = "#cc79a7",
                                  indigo = "#332288", yellow = "#f0e442", grey = "#8c939b",
                                  silver = "#d0d5db", wine = "#882255";
inline constexpr std::array cycle{blue, orange, green,  red,  sky,
                                  pink, indigo, yellow, grey, silver};
/// A dark page replaces these three, and `indigo` and `wine`. A chart that is saved keeps them.
inline constexpr std::string_view ink = "#1f2933", faint = "#e4e7eb", paper = "#fff";
/// For text on a colour.
inline constexpr std::string_view black = "#111", white = "#fefefe";
} // namespace colour

struct Point {
  double x;
  double y;
};

struct Box {
  double left;
  double top;
  double right;
  double bottom;
};

struct TextStyle {
  std::string_view anchor = "start";
  bool bold = false;
  std::string_view colour = colour::ink;
  double angle = 0;
};

/// For a page, or for a phone and one column of a paper.
enum class Layout : std::uint8_t { wide, narrow };

/// An SVG picture that stands alone: its title, legend and styles are inside it.
class Canvas {
public:
  Canvas(std::string title, Layout layout);

  const bool narrow;
  const double width;
  const double margin;

  /// Adds an entry to the legend, which flows under the title.
  void key(std::string_view name, std::string_view colour);
  /// The same for a mark that the caller draws, at the point returned.
  Point key(std::string_view name);
  /// Where the title and legend end.
  double top() const { return next_key_.y + (next_key_.x > margin ? 24 : 0); }

  void rect(const Box& box, std::string_view colour, std::string_view tip = "");
  void line(Point from, Point to, std::string_view colour, bool dashed = false);
  /// `at` is on the text's middle line.
  void text(Point at, std::string_view text, const TextStyle& style = {});
  /// A user's name: shortened if long, and then whole in a tooltip.
  void name(Point at, std::string_view name, const TextStyle& style = {}, double room = 1000);
  void add(const Markup& shape) { body_ += shape; }

  /// Grid lines across `plot`, with their values and the axis' label beside it. A value that would
  /// overlap its neighbour is left out.
  void x_axis(const Scale& scale, const Box& plot, std::string_view label,
              const std::vector<Tick>& ticks);
  void x_axis(const Scale& scale, const Box& plot, std::string_view label) {
    x_axis(scale, plot, label, scale.ticks());
  }
  void y_axis(const Scale& scale, const Box& plot, std::string_view label);

  Markup finish(double bottom) const;

  /// An estimate, since the reader's fonts are not known.
  static double width_of(std::string_view name);
  static double widest(const std::vector<std::string>& names);

private:
  std::string title_;
  Markup body_;
  Point next_key_;
};

/// The chart in both layouts.
Drawing in_both_layouts(const std::function<Markup(Layout)>& draw);

} // namespace laegis::report

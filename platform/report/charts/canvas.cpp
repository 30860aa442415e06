#include "platform/report/charts/canvas.h"

#include <fmt/format.h>

namespace laegis::report {
namespace {

constexpr std::size_t longest_name = 56;
constexpr std::size_t longest_title = 120;
constexpr double character_width = 6.6;

Markup text_element(Point at, const Markup& content, const TextStyle& style) {
  // Only what differs from the picture's defaults is written: a page has thousands of these.
  std::string attributes = fmt::format(R"(x="{:.0f}" y="{:.0f}")", at.x, at.y + 4);
  if (style.anchor != "start") {
    attributes += fmt::format(R"( text-anchor="{}")", style.anchor);
  }
  if (style.bold) {
    attributes += R"( font-weight="600")";
  }
  if (style.colour != colour::ink) {
    attributes += fmt::format(R"( fill="{}")", style.colour);
  }
  if (style.angle != 0) {
    attributes +=
        fmt::format(R"svg( transform="rotate({} {:.0f} {:.0f})")svg", style.angle, at.x, at.y);
  }
  return Markup::verbatim(fmt::format("<text {}>{}</text>", attributes, content.source()));
}

} // namespace

Canvas::Canvas(std::string title) : title_(std::move(title)) {
  add(tag("text", {{"x", margin}, {"y", 26}, {"font-size", 14}, {"font-weight", 600}},
          shortened(title_, longest_title)));
}

Point Canvas::key(std::string_view name) {
  const double length = 34 + width_of(name);
  if (next_key_.x + length > width) {
    next_key_ = {margin, next_key_.y + 20};
  }
  const Point at = next_key_;
  this->name({at.x + 17, at.y}, name);
  next_key_.x += length;
  return {at.x + 6, at.y};
}

void Canvas::key(std::string_view name, std::string_view colour) {
  const auto [x, y] = key(name);
  rect({x - 6, y - 6, x + 6, y + 6}, colour);
}

void Canvas::rect(const Box& box, std::string_view colour, std::string_view tip) {
  add(tag("rect",
          {{"x", box.left},
           {"y", box.top},
           {"width", box.right - box.left},
           {"height", box.bottom - box.top},
           {"fill", colour}},
          tip.empty() ? Markup{} : tag("title", tip)));
}

void Canvas::line(Point from, Point to, std::string_view colour, bool dashed) {
  const std::string path = fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y);
  add(dashed ? tag("path", {{"d", path}, {"stroke", colour}, {"stroke-dasharray", "4 3"}})
             : tag("path", {{"d", path}, {"stroke", colour}}));
}

void Canvas::text(Point at, std::string_view text, const TextStyle& style) {
  add(text_element(at, text, style));
}

void Canvas::name(Point at, std::string_view name, const TextStyle& style) {
  const std::string shown = shortened(name, longest_name);
  add(text_element(at, shown == name ? Markup{shown} : shown + tag("title", name), style));
}

void Canvas::x_axis(const Scale& scale, const Box& plot, std::string_view label) {
  for (const double tick : scale.ticks()) {
    const double x = scale(tick);
    line({x, plot.top}, {x, plot.bottom + 4}, tick == 0 ? colour::grey : colour::faint);
    text({x, plot.bottom + 14}, Scale::label(tick), {"middle"});
  }
  name({(plot.left + plot.right) / 2, plot.bottom + 34}, label, {"middle"});
}

void Canvas::y_axis(const Scale& scale, const Box& plot, std::string_view label) {
  for (const double tick : scale.ticks()) {
    const double y = scale(tick);
    line({plot.left - 4, y}, {plot.right, y}, tick == 0 ? colour::grey : colour::faint);
    text({plot.left - 8, y}, Scale::label(tick), {"end"});
  }
  name({margin + 6, (plot.top + plot.bottom) / 2}, label, {.anchor = "middle", .angle = -90});
}

Markup Canvas::finish(double bottom) const {
  const double height = bottom + margin;
  return tag("svg",
             {{"xmlns", "http://www.w3.org/2000/svg"},
              {"width", width},
              {"height", height},
              {"viewBox", fmt::format("0 0 {} {:.1f}", width, height)},
              {"role", "img"},
              {"font-family", "Helvetica, Arial, sans-serif"},
              {"font-size", 12},
              {"fill", colour::ink}},
             tag("title", title_) +
                 tag("rect", {{"width", "100%"}, {"height", "100%"}, {"fill", colour::paper}}) +
                 body_);
}

double Canvas::width_of(std::string_view name) {
  return character_width * static_cast<double>(std::min(characters_in(name), longest_name));
}

double Canvas::widest(const std::vector<std::string>& names) {
  double most = 0;
  for (const std::string& name : names) {
    most = std::max(most, width_of(name));
  }
  return most;
}

} // namespace laegis::report

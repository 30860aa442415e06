#include "platform/report/charts/canvas.h"

#include <fmt/format.h>

#include <sstream>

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

std::vector<std::string> wrapped(const std::string& text, std::size_t most) {
  std::vector<std::string> lines{""};
  std::istringstream words{text};
  for (std::string word; words >> word;) {
    if (!lines.back().empty() && characters_in(lines.back()) + characters_in(word) >= most) {
      lines.emplace_back();
    }
    lines.back() += (lines.back().empty() ? "" : " ") + shortened(word, most);
  }
  return lines;
}

} // namespace

Canvas::Canvas(std::string title, Layout layout)
    : narrow(layout == Layout::narrow), width(narrow ? 360 : 1040), margin(narrow ? 8 : 16),
      title_(std::move(title)), next_key_{margin, 24} {
  for (const std::string& line :
       wrapped(shortened(title_, longest_title), narrow ? 40 : longest_title + 1)) {
    add(tag("text", {{"x", margin}, {"y", next_key_.y}, {"font-size", 14}, {"font-weight", 600}},
            line));
    next_key_.y += 18;
  }
  next_key_.y += 4;
}

Point Canvas::key(std::string_view name) {
  const double length = 34 + width_of(name);
  if (next_key_.x > margin && next_key_.x + length > width) {
    next_key_ = {margin, next_key_.y + 20};
  }
  const Point at = next_key_;
  this->name({at.x + 17, at.y}, name, {}, width - at.x - 17);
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

void Canvas::name(Point at, std::string_view name, const TextStyle& style, double room) {
  const auto fitting = static_cast<std::size_t>(std::max(room / character_width, 4.0));
  const std::string shown = shortened(name, std::min(longest_name, fitting));
  add(text_element(at, shown == name ? Markup{shown} : shown + tag("title", name), style));
}

void Canvas::x_axis(const Scale& scale, const Box& plot, std::string_view label,
                    const std::vector<Tick>& ticks) {
  double free_from = -width;
  for (const Tick& tick : ticks) {
    const double x = scale(tick.value);
    const double half = width_of(tick.label) / 2;
    line({x, plot.top}, {x, plot.bottom + 4}, x == plot.left ? colour::grey : colour::faint);
    if (const double middle = std::min(x, width - half - 1); middle - half >= free_from) {
      name({middle, plot.bottom + 14}, tick.label, {"middle"});
      free_from = middle + half + 4;
    }
  }
  name({narrow ? width / 2 : (plot.left + plot.right) / 2, plot.bottom + 34}, label, {"middle"});
}

void Canvas::y_axis(const Scale& scale, const Box& plot, std::string_view label) {
  for (const Tick& tick : scale.ticks()) {
    const double y = scale(tick.value);
    line({plot.left - 4, y}, {plot.right, y}, y == plot.bottom ? colour::grey : colour::faint);
    text({plot.left - 8, y}, tick.label, {"end"});
  }
  name({margin + 4, (plot.top + plot.bottom) / 2}, label, {.anchor = "middle", .angle = -90});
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

Drawing in_both_layouts(const std::function<Markup(Layout)>& draw) {
  return {draw(Layout::wide), draw(Layout::narrow)};
}

} // namespace laegis::report

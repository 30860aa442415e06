#include "platform/report/html/page.h"

#include "platform/report/html/scale.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis::report {
namespace {

constexpr auto preamble = R"(<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"/>
)";

constexpr auto style = R"(
body { margin: 0 auto; padding: 36px 24px; max-width: 1042px; color: #1f2933; background: #fff;
  font: 15px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: break-word }
h1 { margin: 0 0 6px; font-size: 28px; line-height: 1.2 }
h2 { margin: 44px 0 10px; font-size: 20px }
p { margin: 8px 0 14px; max-width: 56em; color: #52606d }
nav { display: flex; flex-wrap: wrap; gap: 4px 24px; padding: 10px 0; border: solid #d0d5db;
  border-width: 1px 0 }
a { color: #0072b2; text-decoration: none }
a:hover { text-decoration: underline }
dl { display: flex; flex-wrap: wrap; gap: 12px; margin: 14px 0 }
dl div { flex: 1 1 130px; min-width: 0; padding: 10px 16px; border-radius: 6px; background: #f3f5f7 }
dt { font-size: 13px; color: #52606d }
dd { margin: 0; font-size: 21px; font-weight: 600 }
figure { position: relative; margin: 14px 0; border: 1px solid #d0d5db; border-radius: 6px;
  overflow-x: auto; break-inside: avoid }
svg { display: block; width: 100%; min-width: 720px; height: auto }
svg text:not(:has(title)) { pointer-events: none }
button, select { padding: 4px 10px; border: 1px solid #d0d5db; border-radius: 4px; font: inherit;
  color: inherit; background: #fff }
select { max-width: 80%; margin-left: 8px }
button { position: absolute; top: 8px; right: 8px; font-size: 12px; cursor: pointer }
button:hover { border-color: #0072b2; color: #0072b2 }
.table { margin: 14px 0; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 12px; border-bottom: 1px solid #e4e7eb; text-align: right }
th { border-color: #8c939b; vertical-align: bottom }
tr:hover td { background: #f3f5f7 }
.text { text-align: left; vertical-align: top }
th.text { vertical-align: bottom }
.notice { padding: 6px 12px; border-left: 3px solid #e69f00; background: #fdf6e5; max-width: none }
summary { cursor: pointer; color: #0072b2 }
footer { margin-top: 44px; font-size: 13px; color: #52606d }
@media print { button, nav { display: none } }
)";

// Nothing of the user's is ever written into this.
constexpr auto script = R"(
for (const button of document.querySelectorAll('button')) button.onclick = () => {
  const svg = button.previousElementSibling, link = document.createElement('a');
  const name = svg.firstChild.textContent.toLowerCase().match(/[a-z0-9]+/g) || ['chart'];
  link.download = name.join('-').slice(0, 100) + '.svg';
  link.href = URL.createObjectURL(
    new Blob([new XMLSerializer().serializeToString(svg)], {type: 'image/svg+xml'}));
  link.click();
};
for (const menu of document.querySelectorAll('select')) menu.onchange = () =>
  [...menu.parentNode.nextSibling.children].forEach((view, i) => view.hidden = i != menu.selectedIndex);
)";

std::string anchor_of(std::string heading) {
  std::ranges::replace(heading, ' ', '-');
  return heading;
}

} // namespace

Markup figure(const Markup& svg) {
  return tag("figure", svg + tag("button", {{"type", "button"}}, "Save as SVG")) + "\n";
}

Markup view_selector(std::string_view label, const std::vector<View>& views, std::size_t chosen) {
  if (views.size() < 2) {
    return views.empty() ? Markup{} : views.front().content;
  }
  Markup options;
  Markup contents;
  for (const View& view : views) {
    const bool shown = &view == &views[chosen];
    options += shown ? tag("option", {{"selected", ""}}, view.label) : tag("option", view.label);
    contents += shown ? tag("div", view.content) : tag("div", {{"hidden", ""}}, view.content);
  }
  return tag("label", label + tag("select", {{"autocomplete", "off"}}, options)) +
         tag("div", contents);
}

Markup table(const std::vector<Cells>& rows, std::size_t text_columns) {
  const std::string dash = text_of({}, Unit::count);
  std::vector<Markup> lines(rows.size());
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    const bool is_text = column < text_columns;
    if (!is_text && std::all_of(rows.begin() + 1, rows.end(),
                                [&](const Cells& row) { return row[column] == dash; })) {
      continue;
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const char* kind = row == 0 ? "th" : "td";
      lines[row] += is_text ? tag(kind, {{"class", "text"}}, rows[row][column])
                            : tag(kind, rows[row][column]);
    }
  }
  Markup body;
  for (const Markup& line : lines) {
    body += tag("tr", line) + "\n";
  }
  return tag("div", {{"class", "table"}}, tag("table", body));
}

Markup collapsible(std::string_view label, const Markup& content) {
  return tag("details", tag("summary", label) + content);
}

Markup paragraph(std::string_view text) { return tag("p", text); }

Markup truncation_notice(std::size_t shown, std::size_t total, std::string_view what) {
  if (shown >= total) {
    return {};
  }
  return tag("p", {{"class", "notice"}},
             fmt::format("To keep the page small, this shows {} of {} {}. The result files hold "
                         "them all.",
                         shown, total, what));
}

std::string page(std::string_view title, std::string_view description,
                 const std::vector<Section>& sections, std::string_view footer) {
  Markup links;
  Markup content;
  for (const auto& [heading, body] : sections) {
    if (!body.empty()) {
      links += tag("a", {{"href", "#" + anchor_of(heading)}}, heading);
      content += tag("section", {{"id", anchor_of(heading)}}, tag("h2", heading) + body) + "\n";
    }
  }
  const Markup head =
      Markup::verbatim(preamble) + tag("title", title) + tag("style", Markup::verbatim(style));
  const Markup body = tag("header", tag("h1", title) + paragraph(description) + tag("nav", links)) +
                      tag("main", content) + tag("footer", footer) +
                      tag("script", Markup::verbatim(script));
  return "<!DOCTYPE html>\n" +
         tag("html", {{"lang", "en"}}, tag("head", head) + tag("body", body)).source() + '\n';
}

} // namespace laegis::report

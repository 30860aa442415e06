#include "platform/report/html/page.h"

#include "platform/report/html/assets.h"
#include "platform/report/html/numbers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace laegis::report {
namespace {

std::string anchor_of(std::string heading) {
  std::ranges::replace(heading, ' ', '-');
  return heading;
}

} // namespace

Markup figure(const Drawing& drawing) {
  const auto part = [](const char* kind, const Markup& content) {
    return tag("div", {{"class", kind}}, content);
  };
  const Markup charts =
      drawing.narrow.empty()
          ? part("scrolls", drawing.wide) + part("hint", "Scroll sideways for the rest")
          : part("narrow", drawing.narrow) + part("wide", drawing.wide);
  return tag("figure", charts + tag("button", {{"type", "button"}}, "Save as SVG")) + "\n";
}

Markup menu(const char* name, std::string_view label, const Cells& options, std::size_t chosen) {
  Markup listed;
  for (const std::string& option : options) {
    listed += &option == &options[chosen] ? tag("option", {{"selected", ""}}, option)
                                          : tag("option", option);
  }
  return options.size() < 2
             ? Markup{}
             : tag("label",
                   label + tag("select", {{"name", name}, {"autocomplete", "off"}}, listed));
}

Markup view(const char* name, const std::vector<std::size_t>& options, const Markup& content,
            std::size_t chosen) {
  const std::string key = std::string{"data-"} + name;
  const Attribute when{key.c_str(), fmt::format("{}", fmt::join(options, " "))};
  return std::ranges::count(options, chosen) > 0 ? tag("div", {when}, content)
                                                 : tag("div", {when, {"hidden", ""}}, content);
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

Markup notice(std::string_view text) { return tag("p", {{"class", "notice"}}, text); }

Markup truncation_notice(std::size_t shown, std::size_t total, std::string_view what) {
  if (shown >= total) {
    return {};
  }
  return notice(fmt::format("To keep the page small, this shows {} of {} {}. The result files hold "
                            "them all.",
                            shown, total, what));
}

std::string html_of(const Page& page) {
  Markup links;
  Markup content;
  for (const auto& [heading, body] : page.sections) {
    if (!body.empty()) {
      links += tag("a", {{"href", "#" + anchor_of(heading)}}, heading);
      content += tag("section", {{"id", anchor_of(heading)}}, tag("h2", heading) + body) + "\n";
    }
  }
  const Markup head = Markup::verbatim(page_preamble) + tag("title", page.title) +
                      tag("style", Markup::verbatim(page_style));
  const Markup body =
      tag("header", tag("h1", page.title) + paragraph(page.description) +
                        tag("p", {{"class", "answer"}}, page.answer) + tag("nav", links)) +
      (page.menus.empty() ? Markup{} : tag("div", {{"class", "menus"}}, page.menus)) +
      tag("main", content) + tag("footer", page.footer) +
      tag("script", Markup::verbatim(page_script));
  return "<!DOCTYPE html>\n" +
         tag("html", {{"lang", "en"}}, tag("head", head) + tag("body", body)).source() + '\n';
}

} // namespace laegis::report

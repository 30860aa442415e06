#pragma once

#include "platform/report/html/markup.h"

namespace laegis::report {

struct Section {
  std::string heading;
  Markup body; // empty if there is nothing to show
};

/// A chart as SVG, laid out twice. The page shows the one that suits its width.
struct Drawing {
  Markup wide;
  Markup narrow; // empty if it cannot be made so, and then the wide one scrolls
};

using Cells = std::vector<std::string>;

/// A chart with its button.
Markup figure(const Drawing& drawing);

/// A menu governs every view of its `name`, wherever on the page that is. The name is ours.
Markup menu(const char* name, std::string_view label, const Cells& options, std::size_t chosen = 0);
/// Shown while the menu is at one of `options`.
Markup view(const char* name, const std::vector<std::size_t>& options, const Markup& content,
            std::size_t chosen = 0);

/// The first row is the heading. Columns after the first `text_columns` hold numbers; those of
/// them that hold nothing but dashes are left out.
Markup table(const std::vector<Cells>& rows, std::size_t text_columns = 1);
Markup collapsible(std::string_view label, const Markup& content);
Markup paragraph(std::string_view text);
Markup notice(std::string_view text);
/// Says what the page leaves out, if `shown` is less than `total`.
Markup truncation_notice(std::size_t shown, std::size_t total, std::string_view what);

struct Page {
  std::string title;
  std::string description;
  std::string answer; // a sentence or two
  Markup menus;       // which stay in sight
  std::vector<Section> sections;
  std::string footer;
};

std::string html_of(const Page& page);

} // namespace laegis::report

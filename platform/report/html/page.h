#pragma once

#include "platform/report/html/markup.h"

namespace laegis::report {

struct Section {
  std::string heading;
  Markup body; // empty if there is nothing to show
};

/// One of several things that take turns in the same place.
struct View {
  std::string label;
  Markup content;
};

using Cells = std::vector<std::string>;

/// A chart with its button.
Markup figure(const Markup& svg);
/// Shows one view, and a menu of them all if there are several.
Markup view_selector(std::string_view label, const std::vector<View>& views,
                     std::size_t chosen = 0);
/// The first row is the heading. Columns after the first `text_columns` hold numbers; those of
/// them that hold nothing but dashes are left out.
Markup table(const std::vector<Cells>& rows, std::size_t text_columns = 1);
Markup collapsible(std::string_view label, const Markup& content);
Markup paragraph(std::string_view text);
/// Says what the page leaves out, if `shown` is less than `total`.
Markup truncation_notice(std::size_t shown, std::size_t total, std::string_view what);

std::string page(std::string_view title, std::string_view description,
                 const std::vector<Section>& sections, std::string_view footer);

} // namespace laegis::report

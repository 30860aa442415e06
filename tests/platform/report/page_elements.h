#pragma once

#include "tests/platform/runs.h"

#include <set>

namespace laegis::test {

struct Element {
  std::string name;
  std::string attributes;
  std::string text; // up to the next tag, still escaped

  double number(const std::string& attribute) const {
    return std::stod(
        attributes.substr(attributes.find(' ' + attribute + "=\"") + attribute.size() + 3));
  }
};

inline bool has_only_known_entities(std::string_view text) {
  for (auto at = text.find('&'); at != std::string::npos; at = text.find('&', at + 1)) {
    if (!std::set<std::string_view>{"&amp", "&lt", "&gt", "&quot"}.contains(
            text.substr(at, text.find(';', at) - at))) {
      return false;
    }
  }
  return true;
}

/// The page's elements in order. Fails unless it is well-formed and all its numbers are finite.
inline std::vector<Element> parse(const std::string& page) {
  REQUIRE(page.starts_with("<!DOCTYPE html>"));
  REQUIRE(has_only_known_entities(page));
  REQUIRE_NOTHROW(Json(page).dump()); // which refuses invalid UTF-8
  std::vector<Element> elements;
  std::vector<std::string> open;
  std::string faults;
  for (auto at = page.find("<html"); at != std::string::npos;) {
    const auto end = page.find('>', at);
    const auto next = page.find('<', at + 1);
    const std::string tag = page.substr(at + 1, end - at - 1);
    const std::string name = tag.substr(0, tag.find(' '));
    bool sound = end < next && std::ranges::count(tag, '"') % 2 == 0 && !contains(tag, "nan") &&
                 !contains(tag, "inf") && !contains(tag, "width=\"-");
    if (tag.starts_with('/')) {
      sound = sound && !open.empty() && open.back() == tag.substr(1);
      open.resize(open.size() - (sound ? 1 : 0));
    } else {
      elements.push_back({name, tag.substr(name.size()), page.substr(end + 1, next - end - 1)});
      if (!tag.ends_with('/')) {
        open.push_back(name);
      }
    }
    faults += sound ? "" : tag + '\n';
    at = next;
  }
  REQUIRE(faults.empty());
  REQUIRE(open.empty());
  return elements;
}

inline std::size_t count_of(const std::vector<Element>& page, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::count(page, name, &Element::name));
}

/// The last shape that has this tooltip.
inline Element shape(const std::vector<Element>& page, const std::string& tip) {
  CAPTURE(tip);
  const auto title = std::find_if(page.rbegin(), page.rend(), [&](const Element& each) {
    return each.name == "title" && each.text == tip;
  });
  REQUIRE(title != page.rend());
  return title[1];
}

} // namespace laegis::test

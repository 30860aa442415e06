#include "scenarios/replay/common/line_reader.h"

#include "models/base/config/value.h"
#include "models/base/util/errors.h"
#include "scenarios/replay/common/text_source.h"

#include <fmt/format.h>

#include <algorithm>

namespace laegis {

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), text_(open_text(path_)) {}

LineReader::LineReader(std::filesystem::path path, std::unique_ptr<TextSource> text)
    : path_(std::move(path)), text_(std::move(text)) {}

LineReader::LineReader(LineReader&&) noexcept = default;
LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
  if (!refill()) {
    return std::nullopt;
  }
  std::string_view line = take_line();
  ++number_;
  const bool too_long = Bytes{line.size()} > longest_line;
  check_encoding(line);
  while (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  if (number_ == 1 && (unterminated_ || too_long) && line.find('\r') != std::string_view::npos) {
    refuse("the lines end in CR alone; save the file with LF or CRLF");
  }
  if (too_long) {
    refuse("the line is longer than the limit of " + to_text(longest_line));
  }
  return line;
}

/// False at the end of the file.
bool LineReader::refill() {
  try {
    unread_ = unread_.empty() ? text_->more() : unread_;
  } catch (const TextSource::Unreadable& error) {
    refuse_at(number_ + 1, error.what());
  }
  return !unread_.empty();
}

/// Stops early in a line that is too long.
std::string_view LineReader::take_line() {
  joined_.clear();
  do {
    const std::size_t end = unread_.find('\n');
    const std::string_view part = unread_.substr(0, end);
    unterminated_ = end == std::string_view::npos;
    unread_.remove_prefix(unterminated_ ? part.size() : end + 1);
    if (!unterminated_ && joined_.empty()) {
      return part;
    }
    joined_ += part;
  } while (unterminated_ && Bytes{joined_.size()} <= longest_line && refill());
  return joined_;
}

void LineReader::check_encoding(std::string_view& line) const {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (number_ == 1) {
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) {
      refuse("the file is in UTF-16; convert it with: iconv -f UTF-16 -t UTF-8");
    }
    if (line.starts_with(utf8_mark)) {
      line.remove_prefix(utf8_mark.size());
    }
  }
  if (line.find('\0') != std::string_view::npos) {
    refuse("this is not UTF-8 text: the file is binary, compressed or in UTF-16");
  }
}

void LineReader::refuse_at(Count line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", path_.string(), std::max<Count>(line, 1), cause));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown{text.substr(0, longest)};
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

} // namespace laegis

#include "scenarios/traces/line_reader.h"

#include "models/base/errors.h"
#include "models/base/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace laegis {
namespace {

std::unique_ptr<std::istream> open_text(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(path.string() + ": " + cause);
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw refusal(error ? "cannot read: " + error.message()
                        : "this is not a regular file, which a trace must be to be read twice");
  }
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!file->is_open()) {
    throw refusal("cannot read: " + std::generic_category().message(errno));
  }
  if (std::filesystem::is_empty(path, error)) {
    throw refusal("the file is empty");
  }
  return file;
}

} // namespace

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), stream_(open_text(path_)), buffer_(longest_line.value + 1) {}

LineReader::LineReader(LineReader&&) noexcept = default;
LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
  stream_->getline(buffer_.data(), std::ssize(buffer_));
  if (stream_->bad()) {
    refuse_at(number_ + 1, "cannot read the file from here on");
  }
  const auto extracted = static_cast<std::size_t>(stream_->gcount());
  if (extracted == 0) {
    return std::nullopt;
  }
  ++number_;
  unterminated_ = stream_->eof();
  std::string_view line{buffer_.data(), stream_->good() ? extracted - 1 : extracted};
  check_encoding(line);
  if (stream_->fail()) {
    refuse("the line is longer than the limit of " + to_text(longest_line));
  }
  while (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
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

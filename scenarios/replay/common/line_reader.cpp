#include "scenarios/replay/common/line_reader.h"

#include "models/base/config/value.h"
#include "models/base/util/errors.h"

#include <boost/iostreams/device/file.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace laegis {
namespace {

bool is_compressed(const std::filesystem::path& path) { return path.extension() == ".xz"; }

std::unique_ptr<std::istream> open_compressed(const std::filesystem::path& path) {
  namespace io = boost::iostreams;
  auto stream = std::make_unique<io::filtering_istream>();
  stream->push(io::lzma_decompressor{});
  stream->push(io::file_source{path.string(), std::ios::binary});
  return stream;
}

std::unique_ptr<std::istream> open_text(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(path.string() + ": " + cause);
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw refusal(error ? "cannot read: " + error.message()
                        : "this is a folder or a pipe, and a trace must be a regular file");
  }
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!file->is_open()) {
    throw refusal("cannot read: " + std::generic_category().message(errno));
  }
  if (std::filesystem::is_empty(path, error)) {
    throw refusal("the file is empty");
  }
  return is_compressed(path) ? open_compressed(path) : std::move(file);
}

} // namespace

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), stream_(open_text(path_)), buffer_(longest_line.value + 1) {}

LineReader::LineReader(LineReader&&) noexcept = default;
LineReader::~LineReader() = default;

std::optional<std::string_view> LineReader::next() {
  stream_->getline(buffer_.data(), std::ssize(buffer_));
  if (stream_->bad()) {
    refuse_at(number_ + 1, is_compressed(path_) ? "the xz data is cut or damaged after this point"
                                                : "cannot read the file from here on");
  }
  const auto extracted = static_cast<std::size_t>(stream_->gcount());
  if (extracted == 0) {
    return std::nullopt;
  }
  ++number_;
  unterminated_ = stream_->eof();
  std::string_view line{buffer_.data(), stream_->good() ? extracted - 1 : extracted};
  check_encoding(line);
  while (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  if (number_ == 1 && !stream_->good() && line.find('\r') != std::string_view::npos) {
    refuse("the lines end in CR alone; save the file with LF or CRLF");
  }
  if (stream_->fail()) {
    refuse("the line is longer than the limit of " + to_text(longest_line));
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

#pragma once

#include "models/base/util/units.h"

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laegis {

/// The lines of a text file of any size, one at a time and without line ends or a byte order mark.
/// A file named *.xz is decompressed on the way. Whatever is wrong with the file is thrown as an
/// InputError.
class LineReader {
public:
  static constexpr Bytes longest_line = 1_MiB;

  explicit LineReader(std::filesystem::path path);
  LineReader(LineReader&&) noexcept;
  ~LineReader();

  /// Valid until the next call. Nothing at the end of the file.
  std::optional<std::string_view> next();

  const std::filesystem::path& path() const { return path_; }
  /// Of the latest line, from 1.
  Count number() const { return number_; }
  /// Whether the file ends inside the latest line, as one that was cut does.
  bool unterminated() const { return unterminated_; }

  /// Throws "FILE:LINE: cause".
  [[noreturn]] void refuse(std::string_view cause) const { refuse_at(number_, cause); }
  [[noreturn]] void refuse_at(Count line, std::string_view cause) const;

private:
  void check_encoding(std::string_view& line) const;

  std::filesystem::path path_;
  std::unique_ptr<std::istream> stream_;
  std::vector<char> buffer_;
  Count number_ = 0;
  bool unterminated_ = false;
};

/// The user's text in quotes for a message, shortened and without control characters.
std::string excerpt(std::string_view text);

} // namespace laegis

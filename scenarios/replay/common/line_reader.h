#pragma once

#include "models/base/util/units.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace laegis {

class TextSource;

/// The lines of a text file of any size, one at a time and without line ends or a byte order mark.
/// gzip and xz are unpacked on the way. Whatever is wrong with the file is thrown as an InputError.
class LineReader {
public:
  static constexpr Bytes longest_line = 1_MiB;

  explicit LineReader(std::filesystem::path path);
  /// For a file that holds its text in a way of its own.
  LineReader(std::filesystem::path path, std::unique_ptr<TextSource> text);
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
  bool refill();
  std::string_view take_line();
  void check_encoding(std::string_view& line) const;

  std::filesystem::path path_;
  std::unique_ptr<TextSource> text_;
  std::string_view unread_; // of the latest piece
  std::string joined_;      // a line that spans pieces
  Count number_ = 0;
  bool unterminated_ = false;
};

/// The user's text in quotes for a message, shortened and without control characters.
std::string excerpt(std::string_view text);

} // namespace laegis

#pragma once

#include "models/base/util/units.h"

#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace laegis {

/// A file's text, a piece at a time, however it is stored.
class TextSource {
public:
  /// The reader that catches this adds the file and the line.
  class Unreadable : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
  };

  virtual ~TextSource() = default;
  /// Valid until the next call. Empty at the end. Throws Unreadable.
  virtual std::string_view more() = 0;
};

/// Bounds what a file unpacks to, so that a small one cannot hold a reader for hours.
class UnpackLimit {
public:
  static constexpr Bytes always_allowed = 256_MiB;
  /// Times the file's size. gzip's short window keeps a real trace's ratio far lower than xz's.
  static constexpr Count gzip_ratio = 200;
  static constexpr Count xz_ratio = 2000;

  UnpackLimit(Bytes packed, Count ratio) : packed_(packed), ratio_(ratio) {}

  /// Throws TextSource::Unreadable.
  void add(Bytes unpacked);
  /// Whether the file will pass the limit if it goes on as its first `consumed` bytes have.
  bool is_threatened(Bytes consumed) const { return unpacked_ > consumed * ratio_; }

private:
  Bytes packed_;
  Count ratio_;
  Bytes unpacked_;
};

/// Throws an InputError unless it is a regular file with something in it.
std::ifstream open_trace_file(const std::filesystem::path& path);

/// Plain, gzip or xz, as the file's first bytes say.
std::unique_ptr<TextSource> open_text(const std::filesystem::path& path);

} // namespace laegis

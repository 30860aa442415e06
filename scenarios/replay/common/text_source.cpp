#include "scenarios/replay/common/text_source.h"

#include "models/base/config/value.h"
#include "models/base/util/errors.h"

#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <fmt/format.h>

namespace laegis {
namespace {

enum class Packing : std::uint8_t { none, gzip, xz };

using TextPiece = std::array<char, (64_KiB).value>;

std::string_view read_piece(std::istream& from, TextPiece& into) {
  from.read(into.data(), std::ssize(into));
  return {into.data(), static_cast<std::size_t>(from.gcount())};
}

Packing packing_of(std::ifstream& file) {
  std::array<char, 5> first{};
  file.read(first.data(), std::ssize(first));
  file.clear();
  file.seekg(0);
  const std::string_view magic{first.data(), first.size()};
  if (magic.starts_with("\x1F\x8B")) {
    return Packing::gzip;
  }
  return magic == "\3757zXZ" ? Packing::xz : Packing::none;
}

class PlainText : public TextSource {
public:
  explicit PlainText(std::ifstream file) : file_(std::move(file)) {}

  std::string_view more() override {
    const std::string_view text = read_piece(file_, piece_);
    if (file_.bad()) {
      throw Unreadable("cannot read the file from here on");
    }
    return text;
  }

private:
  std::ifstream file_;
  TextPiece piece_{};
};

class PackedText : public TextSource {
public:
  PackedText(const std::filesystem::path& path, Packing packing)
      : path_(path), packing_(packing), file_(open_trace_file(path)),
        limit_(Bytes{std::filesystem::file_size(path)},
               packing == Packing::gzip ? UnpackLimit::gzip_ratio : UnpackLimit::xz_ratio) {
    if (packing == Packing::gzip) {
      text_.push(boost::iostreams::gzip_decompressor{});
    } else {
      text_.push(boost::iostreams::lzma_decompressor{});
    }
    text_.push(file_);
  }

  std::string_view more() override {
    const std::string_view text = unpack();
    // Unpacking is far quicker than parsing, so a file that looks too large is measured first.
    if (!measured_ && limit_.is_threatened(consumed())) {
      measured_ = true;
      for (const auto ahead = std::make_unique<PackedText>(path_, packing_);
           !ahead->unpack().empty();) {}
    }
    return text;
  }

private:
  std::string_view unpack() {
    const std::string_view text = read_piece(text_, piece_);
    if (text_.bad()) {
      throw Unreadable(fmt::format("the {} data is cut or damaged after this point",
                                   packing_ == Packing::gzip ? "gzip" : "xz"));
    }
    limit_.add(Bytes{text.size()});
    return text;
  }

  Bytes consumed() {
    const std::streamoff position = file_.rdbuf()->pubseekoff(0, std::ios::cur);
    return Bytes{static_cast<Count>(position)};
  }

  std::filesystem::path path_;
  Packing packing_;
  std::ifstream file_;
  boost::iostreams::filtering_istream text_;
  UnpackLimit limit_;
  bool measured_ = false;
  TextPiece piece_{};
};

} // namespace

void UnpackLimit::add(Bytes unpacked) {
  unpacked_ += unpacked;
  if (unpacked_ > std::max(always_allowed, packed_ * ratio_)) {
    throw TextSource::Unreadable(
        fmt::format("the file unpacks past the limit of {} or {} times its size, whichever is "
                    "more; if it is a real trace, give it uncompressed",
                    to_text(always_allowed), ratio_));
  }
}

std::ifstream open_trace_file(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(path.string() + ": " + cause);
  };
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw refusal(error ? "cannot read: " + error.message()
                        : "this is a folder or a pipe, and a trace must be a regular file");
  }
  std::ifstream file{path, std::ios::binary};
  if (!file.is_open()) {
    throw refusal("cannot read: " + std::generic_category().message(errno));
  }
  if (std::filesystem::is_empty(path, error)) {
    throw refusal("the file is empty");
  }
  return file;
}

std::unique_ptr<TextSource> open_text(const std::filesystem::path& path) {
  std::ifstream file = open_trace_file(path);
  if (const Packing packing = packing_of(file); packing != Packing::none) {
    return std::make_unique<PackedText>(path, packing);
  }
  return std::make_unique<PlainText>(std::move(file));
}

} // namespace laegis

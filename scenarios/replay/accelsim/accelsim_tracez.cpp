#include "scenarios/replay/accelsim/accelsim_tracez.h"

#include "scenarios/replay/common/line_reader.h"

#include <fmt/format.h>
#include <zstd.h>

namespace laegis::traces::accelsim {
namespace {

[[noreturn]] void refuse_tracez(std::string_view cause) {
  throw TextSource::Unreadable(
      fmt::format("the .tracez data is cut or damaged: {}; Accel-Sim's post-traces-processing "
                  "can write it again, or write a .traceg",
                  cause));
}

/// A place in a file, from which no read passes the file's end.
class BinaryCursor {
public:
  explicit BinaryCursor(const std::filesystem::path& path)
      : file_(open_trace_file(path)), size_(std::filesystem::file_size(path)) {}

  Count size() const { return size_; }
  Count left() const { return size_ - position_; }

  void move_to(Count position) {
    if (position > size_) {
      refuse_tracez("an offset lies outside the file");
    }
    // Seeking drops the stream's buffer, and the warps usually follow each other.
    if (position != std::exchange(position_, position)) {
      file_.seekg(static_cast<std::streamoff>(position));
    }
  }

  std::string bytes(Count count) {
    std::string found(count <= left() ? count : 0, '\0');
    if (count > left() || !file_.read(found.data(), std::ssize(found))) {
      refuse_tracez("the file ends too soon");
    }
    position_ += count;
    return found;
  }

  Count u32() { return little_endian(4); }
  Count u64() { return little_endian(8); }

private:
  Count little_endian(Count width) {
    Count value = 0;
    Count shift = 0;
    for (const char byte : bytes(width)) {
      value |= Count{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + 8);
    }
    return value;
  }

  std::ifstream file_;
  Count size_;
  Count position_ = 0;
};

/// Follows the index at the file's end, which names each block and where its warps' chunks are.
class Tracez : public TextSource {
public:
  explicit Tracez(const std::filesystem::path& path)
      : index_(path), data_(path), limit_(Bytes{data_.size()}, UnpackLimit::xz_ratio) {}

  std::string_view more() override {
    text_.clear();
    while (text_.empty() && advance()) {}
    limit_.add(Bytes{text_.size()});
    return text_;
  }

private:
  static constexpr Count block_id_size = 3 * sizeof(std::uint32_t);
  static constexpr Count cluster_fields_size = 7 * sizeof(std::uint32_t);

  /// False at the end.
  bool advance() {
    if (!std::exchange(begun_, true)) {
      read_header();
    } else if (in_chunk_) {
      unpack();
    } else if (chunks_left_ > 0) {
      begin_chunk();
    } else if (warp_ < warps_) {
      begin_warp();
    } else if (std::exchange(in_block_, false)) {
      text_ = "#END_TB\n";
    } else if (blocks_left_ > 0) {
      begin_block();
    }
    return !text_.empty() || in_block_;
  }

  void read_header() {
    for (std::string next; (next = data_.bytes(1)).front() != '\0'; text_ += next) {
      if (Bytes{text_.size()} > LineReader::longest_line) {
        refuse_tracez("the header has no end");
      }
    }
    text_ += text_.ends_with('\n') ? "" : "\n";
    const Count dictionary_size = data_.u32();
    data_.u32(); // the writer's aim for a chunk's length
    const std::string dictionary = data_.bytes(dictionary_size);
    checked(ZSTD_DCtx_loadDictionary(zstd_.get(), dictionary.data(), dictionary.size()));
    index_.move_to(index_.size() - sizeof(std::uint64_t));
    const Count index_offset = index_.u64();
    check_index(index_offset);
    index_.move_to(index_offset);
    blocks_left_ = index_.u32();
  }

  /// The last bytes of a file that was cut point anywhere, so the index must prove itself first.
  void check_index(Count offset) {
    index_.move_to(offset);
    for (Count blocks = index_.u32(); blocks > 0; --blocks) {
      index_.bytes(block_id_size + cluster_fields_size);
      for (Count warps = index_.u32(); warps > 0; --warps) {
        index_.u32();
        const Count chunks = index_.u32();
        index_.bytes(sizeof(std::uint64_t) + chunks * sizeof(std::uint32_t));
      }
    }
    if (index_.left() != sizeof(std::uint64_t)) {
      refuse_tracez("the index does not end where the file does");
    }
  }

  void begin_block() {
    const std::array at{index_.u32(), index_.u32(), index_.u32()};
    index_.bytes(cluster_fields_size);
    warps_ = index_.u32();
    warp_ = 0;
    --blocks_left_;
    in_block_ = true;
    text_ = fmt::format("#BEGIN_TB\nthread block = {},{},{}\n", at[0], at[1], at[2]);
  }

  void begin_warp() {
    const Count instructions = index_.u32();
    chunks_left_ = index_.u32();
    data_.move_to(index_.u64());
    if (data_.u32() != instructions || data_.u32() != chunks_left_) {
      refuse_tracez("a warp differs from its entry in the index");
    }
    text_ = fmt::format("warp = {}\ninsts = {}\n", warp_++, instructions);
  }

  void begin_chunk() {
    index_.u32(); // its instructions, which the parser counts by warp
    chunk_ = data_.bytes(data_.u32());
    // An index that names one chunk again and again could otherwise take quadratic time.
    chunk_bytes_ += chunk_.size();
    if (chunk_bytes_ > data_.size()) {
      refuse_tracez("its chunks overlap");
    }
    input_ = {chunk_.data(), chunk_.size(), 0};
    --chunks_left_;
    in_chunk_ = true;
  }

  void unpack() {
    ZSTD_outBuffer output{piece_.data(), piece_.size(), 0};
    in_chunk_ = checked(ZSTD_decompressStream(zstd_.get(), &output, &input_)) != 0;
    const bool used_up = input_.pos == input_.size;
    if (in_chunk_ ? used_up && output.pos < output.size : !used_up) {
      refuse_tracez("a chunk is not one whole zstd frame");
    }
    text_.assign(piece_.data(), output.pos);
    // The writer ends no chunk's last line.
    if (!in_chunk_ && !text_.ends_with('\n')) {
      text_ += '\n';
    }
  }

  static std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result) != 0) {
      refuse_tracez(fmt::format("zstd says '{}'", ZSTD_getErrorName(result)));
    }
    return result;
  }

  BinaryCursor index_;
  BinaryCursor data_;
  UnpackLimit limit_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), &ZSTD_freeDCtx};

  bool begun_ = false;
  bool in_block_ = false;
  bool in_chunk_ = false;
  Count blocks_left_ = 0;
  Count warps_ = 0;
  Count warp_ = 0;
  Count chunks_left_ = 0;
  Count chunk_bytes_ = 0;

  std::string chunk_;
  ZSTD_inBuffer input_{};
  std::array<char, (64_KiB).value> piece_{};
  std::string text_;
};

} // namespace

std::unique_ptr<TextSource> open_tracez(const std::filesystem::path& path) {
  return std::make_unique<Tracez>(path);
}

} // namespace laegis::traces::accelsim

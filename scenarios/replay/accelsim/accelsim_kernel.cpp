#include "scenarios/replay/accelsim/accelsim_kernel.h"

#include "scenarios/replay/accelsim/accelsim_tracez.h"

#include <fmt/format.h>

namespace laegis::traces::accelsim {
namespace {

constexpr Count newest_version = 6;
constexpr Count most_threads = 1024;
constexpr Count most_named_opcodes = 16;

using Dimensions = std::array<Count, 3>;
constexpr Dimensions largest_grid{0x7fff'ffff, 0xffff, 0xffff};

Count volume(const Dimensions& size) { return size[0] * size[1] * size[2]; }

/// "x,y,z", with or without brackets.
std::optional<Dimensions> to_dimensions(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
  }
  if (std::ranges::count(text, ',') != 2) {
    return std::nullopt;
  }
  Dimensions found{};
  for (Count& each : found) {
    const std::string_view part = text.substr(0, text.find(','));
    const std::optional<Count> number = to_integer<Count>(trimmed(part));
    if (!number) {
      return std::nullopt;
    }
    each = *number;
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return found;
}

/// The two sides of "key = value". Both are empty if there is no '='.
std::pair<std::string_view, std::string_view> split_assignment(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) {
    return {};
  }
  return {trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1))};
}

void add_to(InstructionCounts& counts, const Instruction& instruction) {
  ++counts.instructions;
  switch (instruction.space) {
  case Space::none: break;
  case Space::inactive: ++counts.inactive; break;
  case Space::shared: ++counts.shared; break;
  case Space::local: ++counts.local; break;
  case Space::constant: ++counts.constant; break;
  case Space::unknown:
    ++counts.unknown;
    if (counts.unknown_opcodes.size() < most_named_opcodes) {
      counts.unknown_opcodes.insert(excerpt(instruction.opcode));
    }
    break;
  case Space::global:
    counts.loads += instruction.type == AccessType::read ? 1U : 0U;
    counts.stores += instruction.type == AccessType::write ? 1U : 0U;
    counts.atomics += instruction.type == AccessType::atomic ? 1U : 0U;
    counts.lane_bytes += instruction.width * instruction.addresses.size();
  }
}

/// Remembers indices in little memory, as long as they come nearly in order.
class SeenBlocks {
public:
  /// False if it was there.
  bool add(Count index) {
    if (index < all_below_ || !others_.insert(index).second) {
      return false;
    }
    while (others_.erase(all_below_) > 0) {
      ++all_below_;
    }
    return true;
  }

private:
  Count all_below_ = 0;
  std::set<Count> others_;
};

LineReader lines_of_kernel(const std::filesystem::path& path) {
  return path.extension() == ".tracez" ? LineReader{path, open_tracez(path)} : LineReader{path};
}

class KernelFile {
public:
  KernelFile(const std::filesystem::path& path, BlockRounds& rounds, AccessTrace& trace,
             InstructionCounts& counts)
      : file_(lines_of_kernel(path)), rounds_(rounds), trace_(trace), counts_(counts),
        name_(path.filename()) {}

  void record(bool partial) {
    try {
      read_header();
      while (line_ && read_block()) {
        advance();
      }
    } catch (const LimitExceeded& limit) {
      file_.refuse(limit.what());
    }
    if (const Count missing = volume(*grid_) - blocks_; missing > 0 && !partial) {
      file_.refuse(fmt::format("the file ends after {} of the grid's {} thread blocks{}; {}",
                               blocks_, volume(*grid_), in_block_ ? ", inside the next" : "",
                               partial_hint));
    } else {
      counts_.missing_blocks += missing;
    }
  }

private:
  /// Moves to the next line that says something. A last line that is cut counts as the end.
  bool advance() {
    while ((line_ = file_.next())) {
      line_ = trimmed(*line_);
      if (*line_ == "#END_TB") {
        return true;
      }
      const bool is_comment = line_->starts_with('#') && *line_ != "#BEGIN_TB";
      if (!line_->empty() && !is_comment && !file_.unterminated()) {
        return true;
      }
    }
    return false;
  }

  void read_header() {
    while (advance() && line_->starts_with('-')) {
      const auto [key, value] = split_assignment(line_->substr(1));
      read_header_field(key, value);
    }
    if (!grid_ || threads_ == 0) {
      file_.refuse(
          fmt::format("the kernel's header has no '-{} dim = (x,y,z)'", grid_ ? "block" : "grid"));
    }
    if (line_ && *line_ != "#BEGIN_TB") {
      file_.refuse(fmt::format("expected #BEGIN_TB, and found {}; a raw .trace file must first go "
                               "through Accel-Sim's post-traces-processing",
                               excerpt(*line_)));
    }
  }

  void read_header_field(std::string_view key, std::string_view value) {
    if (key == "kernel name") {
      name_ = value;
    } else if (key == "grid dim") {
      grid_ = size_in(value);
    } else if (key == "block dim") {
      threads_ = volume(size_in(value));
      if (threads_ > most_threads) {
        file_.refuse(fmt::format("a block has at most {} threads", most_threads));
      }
    } else if (key == "accelsim tracer version") {
      format_.version = number_in(value.substr(0, value.find('.')));
      if (format_.version > newest_version) {
        file_.refuse(fmt::format("this is tracer version {}, and the newest that can be read is {}",
                                 format_.version, newest_version));
      }
    } else if (key == "enable lineinfo") {
      format_.line_numbers = number_in(value) != 0;
    } else if (key == "shmem base_addr") {
      format_.shared_window = window_in(value);
    } else if (key == "local mem base_addr") {
      format_.local_window = window_in(value);
    }
  }

  Count number_in(std::string_view text, int base = 10) const {
    const std::optional<Count> number = to_integer<Count>(text, base);
    if (!number) {
      file_.refuse(excerpt(text) + " is not a whole number of 0 or more");
    }
    return *number;
  }

  std::optional<TraceAddr> window_in(std::string_view text) const {
    const TraceAddr base{number_in(text, 16)};
    return base.value != 0 ? std::optional{base} : std::nullopt;
  }

  Dimensions size_in(std::string_view text) const {
    const std::optional<Dimensions> size = to_dimensions(text);
    if (!size || !std::ranges::equal(*size, largest_grid, std::less_equal{}) ||
        volume(*size) == 0) {
      file_.refuse(excerpt(text) + " is not a size (x,y,z) that CUDA allows");
    }
    return *size;
  }

  /// The value of the current line, which must be "key = value".
  std::string_view value_of(std::string_view key, std::string_view expected) const {
    const auto [found, value] = split_assignment(*line_);
    if (found != key) {
      file_.refuse(fmt::format("expected {}, and found {}", expected, excerpt(*line_)));
    }
    return value;
  }

  /// False if the file ends inside it. Nothing of such a block is recorded or counted.
  bool read_block() {
    if (*line_ != "#BEGIN_TB") {
      file_.refuse("expected #BEGIN_TB, and found " + excerpt(*line_));
    }
    in_block_ = true;
    if (!advance()) {
      return false;
    }
    check_block_index(value_of("thread block", "'thread block = x,y,z'"));
    InstructionCounts with_block = counts_;
    std::bitset<most_threads / warp_size> warps;
    rounds_.begin_block();
    while (advance() && *line_ != "#END_TB") {
      if (is_cluster_line()) {
        continue;
      }
      const Count warp = number_in(value_of("warp", "'warp = n' or #END_TB"));
      if (warp >= divide_up(threads_, warp_size) || warps.test(warp)) {
        file_.refuse(
            fmt::format("warp {} comes twice, or is not in a block of {} threads", warp, threads_));
      }
      warps.set(warp);
      read_warp(with_block);
    }
    if (!line_) {
      return false;
    }
    if (blocks_++ == 0) {
      trace_.begin_kernel(name_, threads_);
    }
    rounds_.record(trace_);
    counts_ = std::move(with_block);
    in_block_ = false;
    return true;
  }

  /// A block's place in its cluster does not change what it accesses.
  bool is_cluster_line() const {
    const auto [key, value] = split_assignment(*line_);
    if (key == "cluster rank") {
      number_in(value);
    } else if (key != "cluster id" && key != "cluster cta") {
      return false;
    } else if (!to_dimensions(value)) {
      file_.refuse(fmt::format("expected '{} = x,y,z', and found {}", key, excerpt(*line_)));
    }
    return true;
  }

  void check_block_index(std::string_view text) {
    const std::optional<Dimensions> at = to_dimensions(text);
    const auto [width, height, depth] = *grid_;
    if (!at || !std::ranges::equal(*at, *grid_, std::less{})) {
      file_.refuse(fmt::format("{} is not a thread block of the grid ({},{},{})", excerpt(text),
                               width, height, depth));
    }
    const auto [x, y, z] = *at;
    if (!seen_.add((z * height + y) * width + x)) {
      file_.refuse(fmt::format("thread block {},{},{} comes twice", x, y, z));
    }
  }

  void read_warp(InstructionCounts& counts) {
    if (!advance()) {
      return;
    }
    const Count announced = number_in(value_of("insts", "'insts = n'"));
    rounds_.begin_warp();
    for (Count found = 0; found < announced && advance(); ++found) {
      if (line_->starts_with('#') || line_->starts_with("warp")) {
        file_.refuse(
            fmt::format("the warp ends after {} of its {} instructions", found, announced));
      }
      parse_instruction(*line_, format_, file_, instruction_);
      add_to(counts, instruction_);
      rounds_.add(instruction_);
    }
  }

  LineReader file_;
  BlockRounds& rounds_;
  AccessTrace& trace_;
  InstructionCounts& counts_;
  std::optional<std::string_view> line_;

  std::string name_;
  std::optional<Dimensions> grid_;
  Count threads_ = 0;
  TraceFormat format_;

  SeenBlocks seen_;
  Count blocks_ = 0;
  bool in_block_ = false;
  Instruction instruction_;
};

} // namespace

void record_kernel(const std::filesystem::path& path, bool partial, BlockRounds& rounds,
                   AccessTrace& trace, InstructionCounts& counts) {
  KernelFile{path, rounds, trace, counts}.record(partial);
}

} // namespace laegis::traces::accelsim

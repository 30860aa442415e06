#include "scenarios/replay/host/host_requests.h"

#include "models/base/util/text.h"
#include "scenarios/replay/common/fields.h"

#include <fmt/format.h>

namespace laegis::traces {
namespace {

struct FormatText {
  std::string_view name;
  std::string_view syntax;
};

/// In the order of `Format`.
constexpr auto format_texts = std::to_array<FormatText>(
    {{"dramsys", "DRAMSys's `cycle: [(bytes)] read|write ADDRESS [0xDATA]`"},
     {"ramulator-load-store", "Ramulator's `LD|ST address`"},
     {"ramulator-instructions", "Ramulator's `bubbles load [writeback]` or `bubbles address R|W`"},
     {"ramulator-addresses", "Ramulator's `ADDRESS [R|W]`"}});

const FormatText& text_of(auto format) { return format_texts.at(static_cast<std::size_t>(format)); }

/// Empty at the end of the line.
std::string_view take_word(std::string_view& rest) {
  const std::string_view word{rest.begin(), std::ranges::find_if(rest, is_blank)};
  rest = trimmed(rest.substr(word.size()));
  return word;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, [](unsigned char c) { return std::tolower(c); });
}

bool has_hex_prefix(std::string_view word) { return is_word(word.substr(0, 2), "0x"); }

bool is_digits(std::string_view text, bool hexadecimal) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return (hexadecimal ? std::isxdigit(c) : std::isdigit(c)) != 0;
  });
}

std::string_view without_hex_prefix(std::string_view word) {
  return word.substr(has_hex_prefix(word) ? 2 : 0);
}

// Ramulator 1 looks only at the first letter, so traces also spell these out.
bool says_write(std::string_view word) { return is_word(word, "w") || is_word(word, "write"); }
bool says_read(std::string_view word) { return is_word(word, "r") || is_word(word, "read"); }

HostRequest whole_line(bool is_store, Count address) {
  constexpr Bytes size = HostRequests::line_size;
  return {is_store, TraceAddr{address}.align_down(size), size};
}

std::string extension_unpacked(const std::filesystem::path& path) {
  const std::string last = normalised(path.extension().string());
  return last == ".xz" || last == ".gz" ? normalised(path.stem().extension().string()) : last;
}

} // namespace

HostRequests::HostRequests(const std::filesystem::path& path, Frequency clock)
    : file_(path), clock_(clock) {}

std::string_view HostRequests::format_name() const { return text_of(format_.value()).name; }

std::optional<HostRequest> HostRequests::next() {
  if (writeback_) {
    return std::exchange(writeback_, std::nullopt);
  }
  while (const auto line = file_.next()) {
    const std::string_view record = trimmed(line->substr(0, line->find('#')));
    if (record.empty()) {
      continue;
    }
    const Format format = format_of(record);
    adopt(format);
    switch (format) {
    case Format::dramsys: return read_dramsys(record);
    case Format::load_store: return read_load_store(record);
    case Format::instructions: return read_instructions(record);
    case Format::addresses: return read_address_first(record);
    }
  }
  if (!format_) {
    refuse("the trace has no request, only comments and empty lines");
  }
  return std::nullopt;
}

HostRequests::Format HostRequests::format_of(std::string_view record) const {
  std::string_view rest = record;
  const std::string_view first = take_word(rest);
  if (is_word(first, "ld") || is_word(first, "st")) {
    return Format::load_store;
  }
  if (is_word(first, "r") || is_word(first, "w")) {
    refuse("Ramulator's `R|W a,b,...` holds DRAM coordinates and no address, so it cannot be "
           "replayed; record the trace as `LD|ST address`");
  }
  const bool has_letter = says_read(rest) || says_write(rest);
  const std::string_view number_start = first.substr(first.starts_with('-') ? 1 : 0, 1);
  if (is_digits(number_start, false)) {
    if (record.find(':') != std::string_view::npos) {
      return Format::dramsys;
    }
    if (is_digits(rest.substr(0, 1), false) || (format_ == Format::instructions && !has_letter)) {
      return Format::instructions;
    }
  }
  if ((rest.empty() || has_letter) && is_digits(without_hex_prefix(first), true)) {
    return Format::addresses;
  }
  if (format_) {
    refuse(fmt::format("{} is not {}", excerpt(record), text_of(*format_).syntax));
  }
  refuse(fmt::format("{} is none of {}, {}, {} and {}; a comment starts with #", excerpt(record),
                     format_texts[0].syntax, format_texts[1].syntax, format_texts[2].syntax,
                     format_texts[3].syntax));
}

void HostRequests::adopt(Format format) {
  if (format_) {
    if (format != *format_) {
      refuse(fmt::format("this looks like {}, but the trace began at line {} as {}",
                         text_of(format).syntax, first_record_line_, text_of(*format_).syntax));
    }
    return;
  }
  format_ = format;
  first_record_line_ = line();
  const std::string extension = extension_unpacked(file_.path());
  relative_cycles_ = extension == ".rstl";
  if (format == Format::dramsys && !relative_cycles_ && extension != ".stl") {
    refuse("the name of a DRAMSys trace must end in .stl if its cycles are absolute, or in .rstl "
           "if they are relative");
  }
}

HostRequest HostRequests::read_dramsys(std::string_view record) {
  const std::size_t colon = record.find(':');
  const Count cycle = number(trimmed(record.substr(0, colon)), "cycle");
  std::string_view rest = trimmed(record.substr(colon + 1));
  std::optional<Bytes> size;
  if (rest.starts_with('(')) {
    const std::size_t close = rest.find(')');
    if (close == std::string_view::npos) {
      refuse("the size has no closing parenthesis");
    }
    size = read_size(trimmed(rest.substr(1, close - 1)));
    rest = trimmed(rest.substr(close + 1));
  }
  const std::string_view command = take_word(rest);
  const bool is_store = is_word(command, "write");
  if (!is_store && !is_word(command, "read")) {
    refuse("the command " + excerpt(command) + " is neither read nor write");
  }
  const TraceAddr address{hex_address(take_word(rest))};
  HostRequest request =
      size ? HostRequest{is_store, address, *size} : whole_line(is_store, address.value);
  if (!rest.empty()) {
    request.data = read_data(take_word(rest), request.size);
    if (is_store && request.address != address) {
      refuse("a write with data inside a 64-byte line needs its size, as in `0: (8) write ...`");
    }
  }
  expect_end(rest);
  if (relative_cycles_) {
    request.gap = advance_by(cycle);
  } else {
    request.earliest = advance_to(cycle);
  }
  return request;
}

HostRequest HostRequests::read_load_store(std::string_view record) const {
  const bool is_store = is_word(take_word(record), "st");
  const Count address = number(take_word(record), "address");
  expect_end(record);
  return whole_line(is_store, address);
}

HostRequest HostRequests::read_instructions(std::string_view record) {
  const Count bubbles = number(take_word(record), "count of bubbles");
  HostRequest request = whole_line(false, number(take_word(record), "load's address"));
  if (const std::string_view third = take_word(record); says_read(third) || says_write(third)) {
    adopt_filtering(false);
    request.is_store = says_write(third);
  } else if (!third.empty()) {
    writeback_ = whole_line(true, number(third, "writeback's address"));
    adopt_filtering(true);
  }
  expect_end(record);
  request.gap = advance_by(bubbles);
  return request;
}

void HostRequests::adopt_filtering(bool filtered) {
  if (std::exchange(filtered_, filtered) == !filtered) {
    refuse("the trace has both writebacks and R or W, and Ramulator reads only one or the other");
  }
}

HostRequest HostRequests::read_address_first(std::string_view record) const {
  const Count address = hex_address(take_word(record));
  return whole_line(says_write(record), address);
}

Bytes HostRequests::read_size(std::string_view text) const {
  const Bytes size{number(text, "size")};
  if (size == 0_B || size > largest_request) {
    refuse("the size " + excerpt(text) + " is not from 1B to " + to_text(largest_request));
  }
  return size;
}

ByteView HostRequests::read_data(std::string_view word, Bytes size) {
  if (!has_hex_prefix(word) || !is_digits(word.substr(2), true)) {
    refuse("the data " + excerpt(word) + " must be hexadecimal, after 0x");
  }
  std::string_view digits = word.substr(2);
  // As in DRAMSys, only the request's length is sent.
  data_.assign(size.value, std::byte{});
  for (auto byte = data_.begin(); byte != data_.end() && !digits.empty(); ++byte) {
    const std::size_t higher = digits.size() - std::min<std::size_t>(digits.size(), 2);
    *byte = std::byte{to_integer<std::uint8_t>(digits.substr(higher), 16).value()};
    digits = digits.substr(0, higher);
  }
  return data_;
}

Count HostRequests::number(std::string_view word, std::string_view what) const {
  const bool hexadecimal = has_hex_prefix(word);
  if (const auto value = to_integer<Count>(word, hexadecimal ? 16 : 10)) {
    return *value;
  }
  if (word.empty()) {
    refuse(fmt::format("the {} is missing", what));
  }
  refuse(fmt::format("the {} {} {}", what, excerpt(word),
                     is_digits(word.substr(hexadecimal ? 2 : 0), hexadecimal)
                         ? "does not fit in 64 bits"
                         : "is not a whole number from 0 up, in decimal or after 0x"));
}

Count HostRequests::hex_address(std::string_view word) const {
  if (const auto value = to_integer<Count>(word, 16)) {
    return *value;
  }
  if (word.empty()) {
    refuse("the address is missing");
  }
  refuse(fmt::format("the address {} {}", excerpt(word),
                     is_digits(without_hex_prefix(word), true) ? "does not fit in 64 bits"
                                                               : "is not hexadecimal"));
}

void HostRequests::expect_end(std::string_view rest) const {
  if (!rest.empty()) {
    refuse(excerpt(rest) + " follows a whole request; a comment starts with #");
  }
}

Time HostRequests::advance_to(Count cycle) {
  if (cycle < cycle_ && restarts_.count++ == 0) {
    restarts_.first_line = line();
  }
  cycle_ = 0;
  return advance_by(cycle);
}

Time HostRequests::advance_by(Count cycles) {
  const Count last_cycle = clock_.hertz * static_cast<Count>(longest_wait / 1s);
  if (cycles > last_cycle - cycle_) {
    refuse(
        fmt::format("the trace's cycles pass the limit of {}, which is {} at this workload.clock",
                    last_cycle, to_text(longest_wait)));
  }
  // Rounding the sum, and not each gap, keeps a long trace from drifting.
  const Time before = Cycles{cycle_} / clock_;
  cycle_ += cycles;
  return Cycles{cycle_} / clock_ - before;
}

} // namespace laegis::traces

#include "scenarios/replay/page/page_rows.h"

#include "models/base/util/text.h"

#include <fmt/format.h>

#include <cmath>

namespace laegis::traces {
namespace {

constexpr Count most_threads = 1024;
constexpr Time longest_compute = 10s;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lower_case_words) {
  return std::ranges::any_of(lower_case_words, [&](std::string_view word) {
    return std::ranges::equal(text, word, {}, [](unsigned char c) { return std::tolower(c); });
  });
}

bool counts_bytes(const CsvTable::Column& column) {
  return is_one_of(column.unit, {"", "b", "byte", "bytes"});
}

bool ends_in_unit(std::string_view cell) {
  return std::isalpha(static_cast<unsigned char>(cell.back())) != 0 && !cell.starts_with("0x") &&
         !cell.starts_with("0X");
}

} // namespace

PageRows::PageRows(const std::filesystem::path& path)
    : table_(path, {"op", "address"}), op_(table_.column("op")), address_(table_.column("address")),
      size_(table_.find("size")), processor_(table_.find("processor")),
      kernel_(table_.find("kernel")), block_(table_.find("block")),
      threads_(table_.find("threads")), compute_(table_.find("compute")) {
  check_header();
  if (size_ && !counts_bytes(*size_)) {
    size_unit_ = Bytes{quantity(*size_, Kind::size, "1" + size_->unit)};
  }
  if (compute_ && !compute_->unit.empty()) {
    compute_unit_ = times(Time{1}, quantity(*compute_, Kind::time, "1" + compute_->unit));
  }
}

void PageRows::check_header() const {
  if (!counts_bytes(address_)) {
    table_.refuse(address_, "addresses count bytes, in decimal or after 0x; leave out the unit");
  }
  // Ignoring `size_bytes` would replay another program than the one that was meant.
  for (const std::string& ignored : ignored_columns()) {
    for (const char* known : {"size", "processor", "kernel", "block", "threads", "compute"}) {
      if (normalised(ignored).find(known) != std::string::npos && !table_.find(known)) {
        refuse(fmt::format("the column {} is unknown; did you mean '{}'? If not, remove it",
                           excerpt(ignored), known));
      }
    }
  }
}

std::vector<std::string> PageRows::ignored_columns() const {
  std::vector<std::string> names;
  const std::array<std::optional<Column>, 8> known{op_,     address_, size_,    processor_,
                                                   kernel_, block_,   threads_, compute_};
  for (const Column& column : table_.columns()) {
    const auto is_it = [&](const auto& each) { return each && each->index == column.index; };
    if (!column.name.empty() && std::ranges::none_of(known, is_it)) {
      names.push_back(column.name);
    }
  }
  return names;
}

bool PageRows::next() {
  if (!table_.next()) {
    return false;
  }
  row_ = {};
  row_.on_gpu = read_processor();
  if (const std::optional<AccessType> type = read_op()) {
    row_.type = *type;
    read_range();
  } else if (!filled(compute_)) {
    table_.refuse(op_, "a compute row needs a time in the column 'compute'");
  }
  if (filled(compute_)) {
    row_.compute = read_compute();
  }
  if (row_.on_gpu) {
    row_.kernel = kernel_ ? table_.text(*kernel_) : "";
    row_.block = filled(block_) ? std::optional{table_.whole_number(*block_)} : std::nullopt;
    row_.threads = filled(threads_) ? std::optional{read_threads()} : std::nullopt;
  }
  return true;
}

bool PageRows::filled(const std::optional<Column>& column) const {
  return column && !table_.text(*column).empty();
}

Count PageRows::quantity(const Column& column, Kind kind, std::string_view text) const {
  try {
    return parse_value(kind, text).number;
  } catch (const InputError& error) {
    table_.refuse(column, error.what());
  }
}

bool PageRows::read_processor() const {
  const std::string_view word = processor_ ? table_.text(*processor_) : "";
  if (!is_one_of(word, {"", "gpu", "cpu"})) {
    table_.refuse(*processor_, excerpt(word) + " is neither cpu nor gpu");
  }
  return !is_one_of(word, {"cpu"});
}

std::optional<AccessType> PageRows::read_op() const {
  const std::string_view word = table_.text(op_);
  if (is_one_of(word, {"read", "r"})) {
    return AccessType::read;
  }
  if (is_one_of(word, {"write", "w"})) {
    return AccessType::write;
  }
  if (is_one_of(word, {"atomic"})) {
    return AccessType::atomic;
  }
  if (!is_one_of(word, {"compute"})) {
    table_.refuse(op_, excerpt(word) + " is not read, write, atomic or compute");
  }
  return std::nullopt;
}

void PageRows::read_range() {
  const TraceAddr address{table_.whole_number(address_)};
  row_.address = filled(size_) ? address : address.align_down(page_size);
  row_.size = filled(size_) ? read_size() : page_size;
}

Bytes PageRows::read_size() const {
  const std::string_view cell = table_.text(*size_);
  double bytes = 0; // exact up to the limit
  if (ends_in_unit(cell)) {
    bytes = static_cast<double>(quantity(*size_, Kind::size, cell));
  } else if (size_unit_ == 1_B) {
    bytes = static_cast<double>(table_.whole_number(*size_));
  } else {
    bytes = std::round(table_.number(*size_) * static_cast<double>(size_unit_.value));
  }
  if (bytes < 1 || bytes > static_cast<double>(Footprint::limit.value)) {
    table_.refuse(*size_, excerpt(cell) + " is not from 1B to " + to_text(Footprint::limit));
  }
  return {static_cast<Count>(bytes)};
}

Time PageRows::read_compute() const {
  const std::string_view cell = table_.text(*compute_);
  const double picoseconds =
      ends_in_unit(cell) ? static_cast<double>(quantity(*compute_, Kind::time, cell))
                         : table_.number(*compute_) * static_cast<double>(compute_unit_.count());
  if (picoseconds > static_cast<double>(longest_compute.count())) {
    table_.refuse(*compute_, excerpt(cell) + " is past the limit of " + to_text(longest_compute));
  }
  return Time{std::llround(picoseconds)};
}

Count PageRows::read_threads() const {
  const Count threads = table_.whole_number(*threads_);
  if (threads == 0 || threads > most_threads) {
    table_.refuse(*threads_, fmt::format("a block has 1 to {} threads", most_threads));
  }
  return threads;
}

} // namespace laegis::traces

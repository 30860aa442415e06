#include "scenarios/replay/accelsim/accelsim_list.h"

#include <fmt/format.h>

namespace laegis::traces::accelsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view copy_command = "MemcpyHtoD";

/// The next line that is neither empty nor a comment.
std::optional<std::string_view> next_command(LineReader& list) {
  while (const auto line = list.next()) {
    if (const std::string_view text = trimmed(*line); !text.empty() && !text.starts_with('#')) {
      return text;
    }
  }
  return std::nullopt;
}

bool is_kernel_file(const fs::path& path) {
  if (path.extension() == ".tracez") {
    return true;
  }
  LineReader file{path};
  return next_command(file).value_or("").starts_with('-');
}

std::pair<TraceAddr, Bytes> range_of_copy(std::string_view command, const LineReader& list) {
  const std::size_t first = command.find(',');
  const std::size_t last = command.rfind(',');
  if (first != last && trimmed(command.substr(0, first)) == copy_command) {
    const auto address =
        to_integer<Count>(trimmed(command.substr(first + 1, last - first - 1)), 16);
    const auto size = to_integer<Count>(trimmed(command.substr(last + 1)));
    if (address && size) {
      return {TraceAddr{*address}, Bytes{*size}};
    }
  }
  list.refuse("expected MemcpyHtoD,0xADDRESS,BYTES, and found " + excerpt(command));
}

/// Nothing if the file is missing. It may have been compressed since the list was written.
std::optional<fs::path> file_of_kernel(std::string_view command, const LineReader& list) {
  for (const char* suffix : {"", ".xz", ".gz"}) {
    const fs::path path = list.path().parent_path() / (std::string{command} + suffix);
    if (std::error_code ignored; fs::exists(path, ignored)) {
      return path.lexically_normal();
    }
  }
  if (command.find(".trace") == std::string_view::npos) {
    list.refuse("expected MemcpyHtoD,0xADDRESS,BYTES or the name of a kernel's file, and found " +
                excerpt(command));
  }
  return std::nullopt;
}

/// Finds what is wrong with the list itself before gigabytes of kernels are read.
void check_list(const fs::path& path, bool partial, TraceContents& contents) {
  LineReader list{path};
  Count kernels = 0;
  std::pair<Count, std::string> first_missing;
  while (const auto command = next_command(list)) {
    if (command->starts_with(copy_command)) {
      range_of_copy(*command, list);
    } else if (++kernels; !file_of_kernel(*command, list) && contents.missing_kernels++ == 0) {
      first_missing = {list.number(), excerpt(*command)};
    }
  }
  if (contents.missing_kernels > 0 && !partial) {
    list.refuse_at(first_missing.first,
                   fmt::format("there is no file {} beside the list ({} of its {} kernels are "
                               "missing); {}",
                               first_missing.second, contents.missing_kernels, kernels,
                               partial_hint));
  }
}

void record_list(const fs::path& path, bool partial, BlockRounds& rounds, AccessTrace& trace,
                 TraceContents& contents) {
  LineReader list{path};
  try {
    while (const auto command = next_command(list)) {
      if (command->starts_with(copy_command)) {
        const auto [first, size] = range_of_copy(*command, list);
        trace.begin_host();
        trace.access(AccessType::write, first, size);
        ++contents.copies;
      } else if (const std::optional<fs::path> file = file_of_kernel(*command, list)) {
        record_kernel(*file, partial, rounds, trace, contents.counts);
        contents.kernel_files.insert(*file);
      }
    }
  } catch (const LimitExceeded& limit) {
    list.refuse(limit.what());
  }
}

} // namespace

TraceContents record_trace(const fs::path& path, bool partial, BlockRounds& rounds,
                           AccessTrace& trace) {
  TraceContents contents;
  if (is_kernel_file(path)) {
    record_kernel(path, partial, rounds, trace, contents.counts);
  } else {
    check_list(path, partial, contents);
    record_list(path, partial, rounds, trace, contents);
  }
  if (trace.blocks() == 0) {
    throw InputError(path.string() + ": the trace has no whole thread block to replay");
  }
  return contents;
}

} // namespace laegis::traces::accelsim
